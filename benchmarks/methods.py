"""Run the worked examples, and put each one's figure and output into its page under docs/methods.

python benchmarks/methods.py [querying] [costs] [generative] [leave-one-out] [evidence]
"""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = ROOT / "docs" / "methods"

if __name__ == "__main__":
    for name in sys.argv[1:] or sorted(page.stem for page in PAGES.glob("*.md")):
        example, page = ROOT / "examples" / f"{name.replace('-', '_')}.py", PAGES / f"{name}.md"
        output = subprocess.check_output([sys.executable, "-X", "utf8", example], cwd=PAGES, encoding="utf-8")
        before, after = re.split(r"(?s)```text\n.*?```", page.read_text(encoding="utf-8"))
        page.write_text(f"{before}```text\n{re.sub(r'(?m) +$', '', output)}```{after}", encoding="utf-8")
        print(output)
