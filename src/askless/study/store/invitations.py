"""The table of personal links. It is no part of the history: it says who may answer, and not what was answered."""

from __future__ import annotations

import sqlite3
from typing import NamedTuple


class Invitation(NamedTuple):
    """A person's latest link.

    Attributes:
        digest: The SHA-256 of its token, from which the token cannot be worked out. None once it is revoked.
        address: Where it leads, as scheme, host and port.
        time: When it was made.
    """

    person: str
    digest: str | None
    address: str
    time: str


def read_invitations(connection: sqlite3.Connection) -> list[Invitation]:
    stored = connection.execute("SELECT person, digest, address, time FROM invitations ORDER BY time, rowid")
    return [Invitation(*fields) for fields in stored]


def put_invitation(connection: sqlite3.Connection, invitation: Invitation) -> None:
    connection.execute("INSERT OR REPLACE INTO invitations VALUES (?, ?, ?, ?)", invitation)
