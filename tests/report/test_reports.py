"""The reports, read in a real browser."""

import re

import pytest
from browsing import Tab, chromium, loans, small_study, truth, window
from click.testing import CliRunner
from playwright.sync_api import expect

from askless import AsklessError, Costs, compare_models, select_columns
from askless.cli import main
from askless.plots import plot_learning_curves
from askless.report import columns_report, comparison_report, simulation_report, study_report
from askless.simulation.replay import simulate

HOSTILE = "_<script>document.title='x'</script> $a^$ 猫"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Open a report from a file in a narrow window, and check that it is whole by itself."""
    path = tmp_path_factory.mktemp("reports") / "report.html"
    with chromium() as browser, window(browser, viewport={"width": 380, "height": 700}) as context:
        tab, requests = Tab(context, "about:blank"), []
        tab.page.on("request", lambda request: requests.append(request.url))

        def read(html):
            path.write_text(html, encoding="utf-8")
            tab.page.goto(path.as_uri())
            assert set(requests) == {path.as_uri()}
            expect(tab["script"]).to_have_count(0)
            expect(tab["main"]).not_to_contain_text(re.compile(r"<NA>|\b(nan|None\b(?! of))"))
            assert tab["html"].evaluate("(page) => page.scrollWidth <= page.clientWidth")
            return tab

        yield read


def lines(tab, heading):
    """The cells of the table under a heading."""
    rows = tab[f'section:has(h2:text("{heading}")) tr:has(td)']
    return rows.evaluate_all("(rows) => rows.map((row) => [...row.cells].map((cell) => cell.innerText))")


def test_a_study_report_tells_the_truth_at_each_stage(read):
    table = loans().assign(secret=[f"private {n % 2}" for n in range(40)])
    study = small_study(None, table, ignore=["secret"], model="auto", costs=Costs.miss({"bad": 5}))
    expect(read(study_report(study))[".lead"]).to_contain_text("None of the 40 rows is labelled.")

    study.tell({row: truth(row) for row in range(100, 120)} | {104: "bad"})
    study.run(lambda rows: [truth(row) for row in rows.index], budget=2)
    html = study_report(study)
    assert "secret" not in html
    assert "private" not in html
    tab, decided = read(html), study.predict()["label"].value_counts()
    expect(tab[".lead"]).to_have_text(
        "With labels on 22 of 40 rows, askless decided the other 18. "
        f"That makes {decided['bad']} “bad” and {decided['good']} “good”. "
        "How many decisions are wrong is not measured yet."
    )
    assert lines(tab, "Costs") == [["truly “good”", "0", "1"], ["truly “bad”", "5", "0"]]
    assert lines(tab, "Doubtful labels")[0][0] == "104"
    assert [count for _, count in lines(tab, "How the labels were chosen")] == ["20", "2"]
    expect(tab['h3:text("Columns") + dl dt'].first).to_have_text("income")
    expect(tab['h3:text("Models") + dl dt'].first).to_be_visible()

    study.tell({row: truth(row) for row in study.audit(12).index})
    quality = study.quality()
    expect(read(study_report(study))[".lead"]).to_contain_text(
        f"found {quality.error:.1%} of these decisions to be wrong "
        f"(95% interval {quality.low:.1%} to {quality.high:.1%})."
    )
    study.tell({104: "good"})
    expect(read(study_report(study))[".lead"]).to_contain_text("but the study has changed since.")


def test_names_stay_text_among_many_classes(read):
    classes = [HOSTILE, *(f"kind {n}" for n in range(19))]
    study = small_study(None, classes=classes, costs=Costs.miss({HOSTILE: 2.5}))
    study.tell({100 + n: classes[n % 5] for n in range(40)})
    tab = read(study_report(study, title=HOSTILE))
    expect(tab["h1"]).to_have_text(HOSTILE)
    expect(tab[".lead"]).to_contain_text("8 “kind 1” and 16 of other classes. No decision rests on the model.")
    expect(tab["svg text:visible"].filter(has_text="_<script>")).to_have_count(1)
    assert lines(tab, "Costs")[:2] == [[HOSTILE, "0", "2.5"], ["kind 0", "0", "1"]]


def test_the_reports_of_compare_columns_and_simulate_show_their_results(read):
    table, name = loans().drop(columns="id"), "<b>$a^$ 猫</b>"
    table, labels = table.rename(columns={"income": name}), [truth(row) for row in range(40)]

    comparison = compare_models(table, labels, ["gaussian", "neighbors"], test=(table, labels))
    shown = lines(read(comparison_report(comparison)), "The models")
    assert [(line[0], line[2]) for line in shown] == [(model, f"{e:.1%}") for model, e in comparison["error"].items()]
    ranks = compare_models(table, labels, ["gaussian", "neighbors"], actively_chosen=True)
    shown = lines(read(comparison_report(ranks)), "The models")
    assert [line[0] for line in shown] == ranks.index.tolist()
    assert not any("%" in cell for line in shown for cell in line)

    tab = read(columns_report(select_columns(table, labels)))
    assert lines(tab, "The columns")[0][0] == name
    expect(tab["svg text:visible"].filter(has_text=name)).to_have_count(1)
    nothing = select_columns(table[["region"]], labels)
    expect(read(columns_report(nothing))[".lead"]).to_have_text(str(nothing))

    simulation = simulate(table.assign(y=labels), "y", model="logistic", strategies=["margin"], repeats=2, budget=20)
    tab = read(simulation_report(simulation))
    expect(tab[".lead"]).to_have_text(str(simulation))
    expect(tab["svg text:visible"].filter(has_text="random")).to_have_count(1)
    with pytest.raises(AsklessError, match="nearest is 'error'"):
        plot_learning_curves(simulation, "errors")


@pytest.mark.parametrize(
    ("command", "in_plot"),
    [
        ("simulate --model logistic --budget 20 --repeats 2", "random"),
        ("compare --model gaussian,neighbors", "gaussian"),
        ("columns", "income"),
    ],
)
def test_a_command_writes_its_plot_to_an_html_file(read, tmp_path, command, in_plot):
    table, output = tmp_path / "loans.csv", tmp_path / "out.html"
    loans().drop(columns="id").assign(risk=[truth(row) for row in range(40)]).to_csv(table, index=False)
    assert CliRunner().invoke(main, [*command.split(), str(table), "--label", "risk", "-o", str(output)]).exit_code == 0
    expect(read(output.read_text(encoding="utf-8"))["svg text:visible"].filter(has_text=in_plot)).to_have_count(1)


def test_the_command_writes_beside_the_study_and_over_nothing_that_matters(tmp_path):
    loans().to_csv(table := tmp_path / "loans.csv", index=False)
    small_study(path := tmp_path / "loans.study", table, labels=6).close()
    assert CliRunner().invoke(main, ["report", str(path)]).exit_code == 0
    assert "With labels on 6 of 40 rows" in (tmp_path / "loans-report.html").read_text(encoding="utf-8")

    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for output in (path, table, tmp_path / "report.pdf", tmp_path / "no folder" / "report.html"):
        assert CliRunner().invoke(main, ["report", str(path), "-o", str(output)]).exit_code == 2
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
