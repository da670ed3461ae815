"""How a call to a language model can end."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple


class Reply(NamedTuple):
    """What the model said, which has been paid for.

    Attributes:
        name: The class that it named, if it named one.
        tokens: Of the prompt and of the reply. None if the server does not count them.
    """

    text: str
    name: str | None
    tokens: tuple[int, int] | None


class Fault(Enum):
    """Why a call got no reply. The value is how many in a row stop the run. Each is a judgement, not tuned."""

    SETUP = 1  # A wrong key, model or address, which every call would meet.
    SERVER = 4  # Down, overloaded or silent, through all of the call's retries.
    ROW = 20  # This request was refused, perhaps for its length. Refusals come quickly, and so in runs.


class Failure(NamedTuple):
    """A call that got no reply. `cause` is in sentences, with the remedy, and has no secret in it."""

    fault: Fault
    cause: str
