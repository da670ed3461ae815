"""Who is asking. Every route is the owner's alone, unless it is marked `for_labellers`."""

from __future__ import annotations

import hmac
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from flask import g

Route = TypeVar("Route", bound=Callable[..., Any])

SEAL_LENGTH = 32  # hexadecimal digits: 128 bits, far more than can be guessed


@dataclass(frozen=True)
class Visitor:
    """The holder of a link.

    Attributes:
        name: The invited person, whose answers are votes by that name. None for the owner.
        secret: What `seal` signs with. It outlasts a restart, as unsaved answers do, and never reaches a browser.
    """

    name: str | None
    secret: str = field(default="", repr=False)

    @property
    def is_owner(self) -> bool:
        return self.name is None

    def seal(self, text: str) -> str:
        """Proof that the server gave this text to this labeller. The owner needs none."""
        if self.is_owner:
            return ""
        return hmac.digest(self.secret.encode(), ascii(text).encode(), "sha256").hex()[:SEAL_LENGTH]


OWNER = Visitor(None)


def visitor() -> Visitor:
    """Who sent the request in hand."""
    known: Visitor = g.visitor
    return known


def is_owner_asking() -> bool:
    """False too for a request that failed before its token was read."""
    return bool(g.get("visitor") == OWNER)


def for_labellers(route: Route) -> Route:
    """Let invited people use this route too. It must then show them nothing that follows from others' answers."""
    route.__dict__["for_labellers"] = True
    return route


def is_for_labellers(route: Callable[..., Any]) -> bool:
    return "for_labellers" in route.__dict__
