"""The reports on A4, in a PDF that Chromium prints."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pypdfium2
import pytest

from askless import Costs, Study, compare_models, select_columns
from askless.report import columns_report, comparison_report, simulation_report, study_report
from askless.simulation.replay import simulate

MILLIMETRE = 72 / 25.4
SIDE_MARGIN, END_MARGIN = 15 * MILLIMETRE, 16 * MILLIMETRE


def title_box(pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        text = document[0].get_textpage()
        return text.get_charbox(text.search("Title", match_case=True).get_next()[0])


def check_print(tab):
    """Every sheet is well filled and keeps its margins, at full size, and every figure of every table is there."""
    words = Counter()
    printed = tab.page.pdf(format="A4")
    with pypdfium2.PdfDocument(printed) as document:
        for number, sheet in enumerate(document, 1):
            width, height = sheet.get_size()
            text = sheet.get_textpage()
            words.update(re.findall(r"\d[\d,.]*", text.get_text_range()))
            left, bottom, right, _ = np.transpose([text.get_rect(box) for box in range(text.count_rects())])
            assert left.min() > SIDE_MARGIN - 2, number
            assert right.max() < width - SIDE_MARGIN + 2, number
            filled = (height - END_MARGIN - bottom[bottom > END_MARGIN - 2].min()) / (height - 2 * END_MARGIN)
            assert filled > (0.2 if number == len(document) else 0.45), number
    cells = " ".join(tab["td.number"].all_inner_texts())
    assert not Counter(re.findall(r"\d[\d,.]*", cells)) - words

    # A browser shrinks the whole print to fit a table that is too wide, so compare one that has no tables.
    tab["table"].evaluate_all("(tables) => tables.forEach((table) => table.hidden = true)")
    assert title_box(printed) == pytest.approx(title_box(tab.page.pdf(format="A4", page_ranges="1")))


def long_name(number):
    words = "card payment not recognised by the customer after a transfer abroad"
    return f"{words.replace(' ', '_') if number % 2 else words} {number}"


@pytest.mark.parametrize(
    ("count", "name"), [(2, long_name), (7, "kind{}".format), (7, long_name), (17, long_name), (77, long_name)]
)
def test_a_study_prints_whole(read, lines, count, name):
    rng = np.random.default_rng(count)
    classes = [name(number) for number in range(count)]
    codes = np.arange(400) % count
    table = pd.DataFrame(rng.normal(size=(count, 3))[codes] + 0.4 * rng.normal(size=(400, 3)))
    table = table.rename(columns=long_name)
    labels = pd.Series(np.array(classes)[codes])
    largest_cost = 99 if count == 77 else 5_000_000
    matrix = rng.integers(1, largest_cost, (count, count)) * (1 - np.eye(count, dtype=int))
    study = Study.create(
        None,
        table,
        classes=classes,
        costs=Costs.from_matrix(matrix, classes, rows="true"),
        descriptions={classes[0]: "What the class is for. " * 8},
        model="neighbors",
    )
    study.tell(labels[:200])
    rows = study.audit(60).index
    study.tell(labels[rows[2:]], skip=rows[:2])  # which gives the widest cells

    tab = read(study_report(study, "Title"))
    shown = Counter(cell for line in lines(tab, "What mistakes cost") for cell in line[1:])
    assert {f"{cost:,}" for cost in matrix.flat if cost} <= set(shown)
    measured = [line[0] for line in lines(tab, "How good")[2:]]
    unmeasured = "".join(tab.page.get_by_text("For these classes there are too few").all_inner_texts())
    assert all((name in measured) != (f"“{name}”" in unmeasured) for name in classes)
    check_print(tab)


def test_the_other_reports_print_whole(read):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(90, 3))).rename(columns=long_name)
    labels = np.where(table.sum(axis=1) > 0, "good", "bad")
    comparison = compare_models(table, labels, ["gaussian", "neighbors"], test=(table, labels))
    check_print(read(comparison_report(comparison.rename(index={"gaussian": long_name(1)}), "Title")))
    check_print(read(columns_report(select_columns(table, labels), "Title")))
    options = {"model": "logistic", "strategies": ["margin"], "repeats": 2, "budget": 20}
    simulation = simulate(table.assign(y=labels), "y", costs=Costs.miss({"bad": 5}), **options)
    check_print(read(simulation_report(simulation, "Title")))
