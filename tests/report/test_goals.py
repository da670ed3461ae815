"""The report under each stated goal."""

import pytest
from browsing import loans, small_study, truth
from matplotlib.figure import Figure
from playwright.sync_api import expect

from askless import AsklessError, Costs
from askless.goals import Accuracy, Count, Find, Route
from askless.plots import plot_course
from askless.report import study_report


def labelled(goal, budget=300, **options):
    study = small_study(None, loans(300), goal=goal, **options)
    study.run(lambda rows: [truth(row) for row in rows.index], budget, batch=20)
    return study


@pytest.mark.parametrize("goal", [Accuracy(0.9), Route(0.8), Find("bad", recall=0.8), Count(0.1)], ids=repr)
def test_it_leads_with_the_statement_and_speaks_of_no_audit_or_price(read, lines, goal):
    study = labelled(goal, price=2, costs=Costs.miss({"bad": 3}))
    outcome = study.outcome()
    tab = read(study_report(study))
    expect(tab[".lead"]).to_have_text(outcome.statement)
    expect(tab[".tile strong"].first).to_have_text("Reached")
    assert [text for _, text in lines(tab, "The way to the goal")] == list(outcome.figure_texts().values())
    text = tab["main"].inner_text()
    assert "audit" not in text
    assert "One label costs" not in text
    assert ("play no part" in text) == (goal.name in ("accuracy", "route"))


@pytest.mark.parametrize("budget", [0, 20])
def test_a_goal_that_is_not_reached_is_a_warning_and_referred_rows_are_counted(read, lines, budget):
    study = labelled(Route(0.95), budget)
    tab = read(study_report(study))
    expect(tab[".warning"].first).to_contain_text("not reached yet")
    unlabelled = ["Referred to people", "280"] if budget else ["Not decided yet", "300"]
    assert lines(tab, "The rows")[-2:] == [unlabelled, ["All rows", "300"]]


def test_the_plot_has_what_was_shown_the_target_and_the_forecast():
    outcome = labelled(Count(0.01), 100).outcome()
    ax = plot_course(outcome, Figure().subplots())
    drawn = {line.get_label(): line for line in ax.lines}
    assert drawn["Shown"].get_xydata().tolist() == [[one.labels, one.shown] for one in outcome.course.standings]
    assert drawn["Goal"].get_ydata()[0] == 0.01
    assert drawn["Forecast"].get_xdata()[0] == pytest.approx(100 + outcome.labels_needed, rel=0.05)
    assert ax.get_ylim()[0] <= 0.01 < outcome.course.standings[-1].shown <= ax.get_ylim()[1]
    with pytest.raises(AsklessError, match="stated goal"):
        plot_course(small_study(None).outcome())
