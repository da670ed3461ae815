"""Who is asking. Every route is the owner's alone, unless it is marked `for_labellers`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from flask import g

Route = TypeVar("Route", bound=Callable[..., Any])


@dataclass(frozen=True)
class Visitor:
    """The holder of a link.

    Attributes:
        name: The invited person, whose answers are votes by that name. None for the owner.
    """

    name: str | None

    @property
    def is_owner(self) -> bool:
        return self.name is None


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
