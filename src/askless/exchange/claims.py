"""What to say beside a file of decisions."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from askless.goals import Outcome


def claim_lines(outcome: Outcome, is_own_table: bool) -> list[str]:
    """What can be said of these decisions, so that nobody takes them for guaranteed where they are not."""
    if not outcome.reached:
        return [f'Warning: do not rely on the goal "{outcome.title}" yet.', str(outcome)]
    if outcome.name in ("find", "count"):
        return [str(outcome), "That says nothing of the predicted labels. Your own have the source 'told'."]
    if is_own_table:
        return [str(outcome)]
    return [str(outcome), "That was shown on the study's rows. It carries over only to rows that are like them."]
