"""A file of costs: one line for each mistake, in the columns true, predicted and cost."""

from __future__ import annotations

from pathlib import Path

from askless.costs import Costs
from askless.errors import AsklessError
from askless.features import read_numbers
from askless.tables import Reading, cell_text, name_key, read_table
from askless.wording import listing

COLUMNS = ("true", "predicted", "cost")


def read_costs(path: Path, reading: Reading | None = None) -> Costs:
    """The file's costs, with the classes in lower case, since a study matches them in any."""
    table = read_table(path, reading, escaped=True, wanted=COLUMNS)
    true, predicted, cost = (table.get(name) for name in COLUMNS)
    if None in (true, predicted, cost):
        raise AsklessError(
            f"{path} has the columns {listing(table.names)}. "
            "A costs file needs the columns true, predicted and cost, with one line for each mistake."
        )
    lines = zip(table.cells[true], table.cells[predicted], read_numbers(table, cost).tolist(), strict=True)
    pairs: dict[tuple[str, str], float] = {}
    for position, (true_cell, predicted_cell, amount) in enumerate(lines):
        pair = name_key(cell_text(true_cell)), name_key(cell_text(predicted_cell))
        place = table.place(position)
        if not all(pair):
            raise AsklessError(f"A class is missing on {place}. Fill in both true and predicted.")
        if not amount >= 0:
            raise AsklessError(f"The cost on {place} is {'negative' if amount < 0 else 'missing'}. Give 0 or more.")
        if pairs.setdefault(pair, amount) != amount:
            raise AsklessError(
                f"The cost of predicting {pair[1]!r} for a true {pair[0]!r} is {amount:g} on {place}, "
                f"but {pairs[pair]:g} further up. Keep one of them."
            )
    if not pairs:
        raise AsklessError(f"{path} lists no costs. Add a line for each mistake.")
    return Costs.from_pairs(pairs)
