"""The costs and the price of a label: reading them, saving what the user changed, and saying what a class costs."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import numpy as np
from flask import Blueprint

from askless.costs import Costs
from askless.errors import AsklessError
from askless.page.audits import changing
from askless.page.messages import Reply, class_name, field, field_of, with_class_ids
from askless.tables import cell_text
from askless.wording import rounded

if TYPE_CHECKING:
    from askless.study import Study
    from askless.study.results import Status

NEW_CLASSES_SHOWN = 3  # so that a file of classes does not fill the panel
_AMOUNT = re.compile(r"(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
# 1,250 is a thousand and more in English, and so is 1.250 in German. The page itself writes 1.125, but never a last 0.
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}(,\d{3}|\.\d\d0)")


def cost_routes(study: Study) -> Blueprint:
    routes = Blueprint("costs", __name__)

    @routes.get("/costs")
    def costs() -> Reply:
        """The `costs` by true class and then by decision, in the order of the ids in `classes`."""
        matrix, class_ids = _costs_by_truth(study)
        return {"classes": list(class_ids.values()), "costs": matrix.tolist(), "price": study.price}

    @routes.post("/costs")
    def save() -> Reply:
        """Only the boxes in `changes`, and the `price` if it is given, so that another writer's changes stay."""
        changes = field("changes", list)
        price = field("price", str | None)
        with changing(study):
            if changes:
                _change_costs(study, changes)
            if price == "":
                study.set(clear_price=True)
            elif price is not None:
                study.set(price=parse_amount(price))
        return {}

    return routes


def parse_amount(typed: str) -> float:
    """A cost as it was typed, with a decimal point or a decimal comma."""
    text = typed.strip()
    if not _AMOUNT.fullmatch(text):
        raise AsklessError(
            f"“{text}” is not an amount. Write a number of 0 or more, such as 2.5 or 2,5, with no unit and no "
            "separator of thousands."
        )
    decimal = text.replace(",", ".")
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        thousands = decimal.replace(".", "")
        raise AsklessError(f"“{text}” can be read in two ways. Write {thousands}, or {float(decimal):g}.")
    return float(decimal)


def new_class_remarks(study: Study, status: Status) -> list[str]:
    """What the mistakes of the newest classes without a label cost, unless every mistake costs 1."""
    matrix, class_ids = _costs_by_truth(study)
    is_mistake = ~np.eye(len(matrix), dtype=bool)
    if (matrix[is_mistake] == 1).all():
        return []
    remarks = [
        f"“{cell_text(name)}” has no label yet. Missing it costs {_span(matrix[at, is_mistake[at]])}, and deciding "
        f"it wrongly costs {_span(matrix[is_mistake[at], at])}. Change that under Costs."
        for at, name in enumerate(class_ids)
        if not status.counts.get(name)
    ]
    return remarks[-NEW_CLASSES_SHOWN:]


def _costs_by_truth(study: Study) -> tuple[np.ndarray, dict[Any, int]]:
    """K by K, by true class and then by decision, and the ids of those classes."""
    costs, class_ids = with_class_ids(study, lambda: study.costs)
    return costs.matrix(class_ids).T, class_ids


def _change_costs(study: Study, changes: list[Any]) -> None:
    """Each change has the id of a true class, that of a decision or null for every wrong one, and the typed cost."""
    classes = study.classes
    before, _ = _costs_by_truth(study)
    after = before.copy()
    for change in changes:
        truth = classes.index(class_name(study, field_of(change, "truth", int)))
        decision_id = field_of(change, "decision", int | None)
        cost = parse_amount(field_of(change, "cost", str))
        if decision_id is None:
            after[truth, np.arange(len(classes)) != truth] = cost
        else:
            after[truth, classes.index(class_name(study, decision_id))] = cost
    if (after != before).any():
        study.set(costs=Costs.from_matrix(after, classes, rows="true"))


def _span(costs: np.ndarray) -> str:
    if costs.min() == costs.max():
        return rounded(costs.min())
    return f"{rounded(costs.min())} to {rounded(costs.max())}"
