from html import escape

import pandas as pd
from browsing import loans, small_study, truth

from askless import select_columns
from askless.notebook import summary
from askless.simulation.replay import simulate


def test_every_part_of_a_summary_is_text():
    html = summary("<a>", "<b>", {"<i>": "<u>", "Rows": 12_000}, pd.DataFrame({"<q>": ["<s>"]}, index=["<em>"]))
    for tag in ("<a>", "<b>", "<i>", "<u>", "<q>", "<s>", "<em>"):
        assert tag not in html
        assert escape(tag) in html
    assert "12,000" in html


def test_a_study_and_each_result_display_their_verdict():
    study = small_study(None, labels=10)
    study.tell({row: truth(row) for row in study.audit(10).index})
    for shown in (study, study.status()):
        assert escape(str(study.quality())) in shown._repr_html_()

    table = loans().drop(columns="id").assign(y=[truth(row) for row in range(40)])
    simulation = simulate(table, "y", model="logistic", strategies=["margin"], repeats=2, budget=10)
    for result in (study.quality(), study.advice(), select_columns(table[["income"]], table["y"]), simulation):
        assert escape(str(result)) in result._repr_html_()
