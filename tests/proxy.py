"""Caddy on loopback, with a certificate of its own making, in front of the page."""

import os
import re
import socket
import ssl
import subprocess
from contextlib import contextmanager
from http.client import HTTPSConnection
from pathlib import Path
from urllib.parse import urlsplit

from browsing import program
from firefox import until

HOST = "label.localhost"  # Browsers take any name under localhost for this machine, and look nothing up.
MANUAL = Path(__file__).parents[1] / "docs" / "sharing.md"
# No administration port, no port 80, no address but loopback, and no change to the system's certificates.
CONTAINED = "{\nadmin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"


@contextmanager
def caddy(folder, page_address):
    """The proxy of docs/sharing.md. Yields its address, and a function that connects and checks its certificate."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    site = re.search(r"^label\.example\.org \{.*?^\}", MANUAL.read_text("utf-8"), re.MULTILINE | re.DOTALL)[0]
    site = site.replace("label.example.org", f"{HOST}:{port}").replace("127.0.0.1:8765", urlsplit(page_address).netloc)
    folder.mkdir()
    (folder / "Caddyfile").write_text(CONTAINED + site)
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "XDG_DATA_HOME": str(folder)}
    log = folder / "log"

    def connect():
        trusting = ssl.create_default_context(cafile=folder / "caddy/pki/authorities/local/root.crt")
        connection = HTTPSConnection(HOST, port)
        connection.sock = trusting.wrap_socket(socket.create_connection(("127.0.0.1", port)), server_hostname=HOST)
        return connection

    command = [program("caddy"), "run"]
    with log.open("w") as output, subprocess.Popen(command, cwd=folder, env=environment, stderr=output) as process:
        try:
            until(lambda: process.poll() is not None or "certificate obtained" in log.read_text(), "a certificate")
            assert process.poll() is None, log.read_text()
            yield f"https://{HOST}:{port}", connect
        finally:
            process.terminate()
