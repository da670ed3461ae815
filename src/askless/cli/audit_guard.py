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
    from askless.study.results import AuditProgress

Result = TypeVar("Result")

end_audit_option = click.option("--end-audit", is_flag=True, help="Go on, though this ends an audit that is under way.")


class _WouldEndAuditError(Exception):
    """Rolls back a change that turned out to end the audit."""


def minding_audit(study: Study, change: Callable[[], Result], end_audit: bool) -> Result:
    """Make the change. If that would end an audit with open rows, only with `end_audit` or the user's consent.

    Only the study knows which changes make an audit stale, so the change is tried, and rolled back for the question.
    """
    if end_audit or _audit_under_way(study) is None:
        return change()
    try:
        with study.transaction():
            result = change()
            after = study.audit_progress()
            if after is None or after.stale:
                raise _WouldEndAuditError
            return result
    except _WouldEndAuditError:
        confirm_ending_audit(study)
    return change()


def confirm_ending_audit(study: Study) -> None:
    """If an audit has open rows, go on only with the user's consent."""
    audit = _audit_under_way(study)
    if audit is None:
        return
    warning = (
        f"An audit is under way, with {audit.answered:,} of {counted(audit.drawn, 'row')} answered. "
        "This would change the decisions that it measures, and so end it."
    )
    if not _has_terminal() or not click.confirm(f"{warning} Go on?", err=True):
        raise AsklessError(f"{warning} Nothing has changed. Finish the audit first, or give --end-audit.")


def _audit_under_way(study: Study) -> AuditProgress | None:
    audit = study.audit_progress()
    return audit if audit and not audit.stale and audit.open else None


def _has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
