"""Starting and withdrawing an audit, and asking before any other change ends one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING

from flask import Blueprint

from askless.page.messages import OutdatedError, Reply, field, given_asker
from askless.page.visitors import visitor
from askless.wording import counted

if TYPE_CHECKING:
    from askless.study import Study
    from askless.study.results import AuditProgress


def audit_routes(study: Study) -> Blueprint:
    routes = Blueprint("audits", __name__)

    @routes.post("/audit")
    def start() -> Reply:
        study.audit(field("size", int), asker=given_asker(), lease=0)  # Any tab may answer its rows.
        return {}

    @routes.post("/withdraw-audit")
    def withdraw() -> Reply:
        study.withdraw_audit(asker=given_asker())
        return {}

    return routes


def live_audit(study: Study) -> AuditProgress | None:
    """The audit that measures the study's present decisions, finished or not."""
    audit = study.audit_progress()
    return audit if audit and not audit.stale else None


def audit_rows_open(study: Study) -> int:
    """How many rows the live audit still lacks."""
    audit = live_audit(study)
    return audit.open if audit else 0


@contextmanager
def changing(study: Study) -> Iterator[None]:
    """One transaction for a request's checks and its change. It is rolled back if it ends an audit without consent.

    The change is tried rather than foreseen, so that the study alone knows what makes an audit stale.
    """
    has_consent = visitor().is_owner and field("end_audit", bool | None)
    with study.transaction():
        audit = live_audit(study)
        yield
        if audit and not has_consent and not live_audit(study):
            if not visitor().is_owner:
                raise OutdatedError("paused", "It would end an audit, so it waits until the study's owner ends that.")
            raise OutdatedError("audit", _what_would_be_lost(audit))


def minding_audit(study: Study) -> AbstractContextManager[None]:
    """`changing`, for a slow change. A transaction holds up every answer, so there is one only if it may be needed."""
    return changing(study) if live_audit(study) and not field("end_audit", bool | None) else nullcontext()


def _what_would_be_lost(audit: AuditProgress) -> str:
    if audit.open:
        return f"This changes the decisions, and so ends the audit, which has {counted(audit.open, 'row')} to go."
    return "This changes the decisions, and so makes the audit's figure stale."
