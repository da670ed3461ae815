"""Asking before a command ends an audit that is under way."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import click

from askless.errors import AsklessError
from askless.wording import counted

if TYPE_CHECKING:
    from askless.study import Study

Result = TypeVar("Result")

end_audit_option = click.option("--end-audit", is_flag=True, help="Go on, though this ends an audit that is under way.")


class _WouldEndAuditError(Exception):
    """Rolls back a change that turned out to end the audit."""


def minding_audit(study: Study, change: Callable[[], Result], end_audit: bool) -> Result:
    """Make the change. If that would end an audit with open rows, only with `end_audit` or the user's consent.

    Only the study knows which changes make an audit stale, so the change is tried, and rolled back for the question.
    """
    audit = study.audit_progress()
    if end_audit or audit is None or audit.stale or not audit.open:
        return change()
    try:
        with study.transaction():
            result = change()
            after = study.audit_progress()
            if after is None or after.stale:
                raise _WouldEndAuditError
            return result
    except _WouldEndAuditError:
        warning = (
            f"An audit is under way, with {audit.answered:,} of {counted(audit.drawn, 'row')} answered. "
            "This would change the decisions that it measures, and so end it."
        )
    if not _has_terminal() or not click.confirm(f"{warning} Go on?", err=True):
        raise AsklessError(f"{warning} Nothing has changed. Finish the audit first, or give --end-audit.")
    return change()


def _has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
