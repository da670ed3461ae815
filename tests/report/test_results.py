"""The reports of compare, columns and simulate, read in a real browser."""

import pytest
from browsing import loans, truth
from click.testing import CliRunner
from playwright.sync_api import expect

from askless import AsklessError, compare_models, select_columns
from askless.cli import main
from askless.plots import plot_learning_curves
from askless.report import columns_report, comparison_report, simulation_report
from askless.simulation.replay import simulate


def test_the_reports_of_compare_columns_and_simulate_show_their_results(read, lines):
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
