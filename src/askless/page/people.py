"""The owner's requests about people: their links, how far they agree, and their disputes."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

import pandas as pd
from flask import Blueprint, request

from askless.page.audits import changing
from askless.page.messages import Reply, class_name, field, given_asker, given_row, with_class_ids
from askless.page.recent import recent_steps
from askless.tables import name_key

if TYPE_CHECKING:
    from askless.page.rows import Rows
    from askless.study import Study

CONFUSIONS = 5  # the pairs of classes that are listed; `askless agreement` has them all


def people_routes(study: Study, rows: Rows) -> Blueprint:
    routes = Blueprint("people", __name__)

    @routes.get("/people")
    def people() -> Reply:
        agreement, class_ids = with_class_ids(study, study.agreement)
        confusions = [
            {"classes": [class_ids[pair["class"]], class_ids[pair["other"]]], "rows": pair["rows"]}
            for pair in agreement.confusions.head(CONFUSIONS).to_dict("records")
        ]
        return {
            "people": _everyone(agreement.to_dict()["people"], study.invitations()),
            "address": study.shared_address,
            "agreement": str(agreement),
            "overlap": agreement.overlap,
            "confusions": confusions,
            "disputes": len(agreement.disputes),
        }

    @routes.post("/invite")
    def invite() -> Reply:
        return {"link": study.invite(field("name", str), address=field("address", str))}

    @routes.post("/revoke")
    def revoke() -> Reply:
        study.revoke(field("name", str))
        return {}

    @routes.post("/overlap")
    def overlap() -> Reply:
        with changing(study):
            study.set(overlap=field("overlap", int | float))
        return {}

    @routes.get("/dispute")
    def dispute() -> Reply:
        """The dispute at this `place`, counted from the least certain. After the last comes the first again."""
        (agreement, votes), class_ids = with_class_ids(study, lambda: (study.agreement(), study.votes()))
        disputes = agreement.disputes
        if disputes.empty:
            return {"total": 0}
        place = request.args.get("place", 0, int) % len(disputes)
        row_id = disputes.index.tolist()[place]
        return rows.describe([row_id], audit=False) | {
            "total": len(disputes),
            "place": place,
            "label": class_ids[disputes["label"].iloc[place]],
            "confidence": disputes["confidence"].iloc[place],
            "votes": _votes_on(row_id, votes, agreement.to_dict()["people"], class_ids),
        }

    @routes.post("/settle")
    def settle() -> Reply:
        """It is a step of the tab, whose undo takes it back."""
        asker = given_asker()
        with changing(study):
            label = class_name(study, field("label", int))
            study.tell({given_row(): label}, final=True, replace=False, asker=asker)
        return {"recent": recent_steps(study, asker)}

    return routes


def _everyone(voters: list[Reply], invitations: pd.DataFrame) -> list[Reply]:
    """Those who have answered or were invited, by name. A `link` is "live", "revoked" or missing."""
    people = {name_key(voter["by"]): voter for voter in voters}
    for name, is_revoked in invitations["revoked"].items():
        person = people.setdefault(name_key(name), {"by": name, "votes": 0})
        person["link"] = "revoked" if is_revoked else "live"
    return [people[key] for key in sorted(people)]


def _votes_on(
    row_id: Hashable, votes: pd.DataFrame, voters: list[Reply], class_ids: dict[Hashable, int]
) -> list[Reply]:
    reliability = {voter["by"]: voter["reliability"] for voter in voters}
    return [
        {"by": vote.by, "label": class_ids[vote.label], "note": vote.note, "reliability": reliability.get(vote.by)}
        for vote in votes[votes.index.isin([row_id])].itertuples()
    ]
