"""What a run of `consult` came to."""

from __future__ import annotations

from dataclasses import dataclass, field

from askless.notebook import summary
from askless.wording import counted


@dataclass
class Consultation:
    """What one `consult` did.

    Attributes:
        source: The name that the hints are stored under.
        hints: How many answers were a class.
        unusable: How many were not. Those rows are not asked about again either.
        failed: How many calls got no answer. A later run may pick those rows again.
        prompt_tokens, reply_tokens: As the server counted them.
        remarks: What else the user should know.
    """

    source: str
    hints: int = 0
    unusable: int = 0
    failed: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    remarks: list[str] = field(default_factory=list)

    @property
    def calls(self) -> int:
        """How many rows were put to the labeller."""
        return self.hints + self.unusable + self.failed

    def __str__(self) -> str:
        parts = [f"{counted(self.hints, 'hint')} saved"]
        if self.unusable:
            parts.append(f"{self.unusable:,} answered with no class")
        if self.failed:
            parts.append(f"{self.failed:,} not answered")
        sentences = [f"Asked {self.source!r} about {counted(self.calls, 'row')}: {', '.join(parts)}."]
        if self.prompt_tokens or self.reply_tokens:
            sentences.append(
                f"That took {self.prompt_tokens:,} tokens of prompts and {self.reply_tokens:,} of replies."
            )
        return " ".join([*sentences, *self.remarks])

    def _repr_html_(self) -> str:
        return summary("Consultation", str(self))
