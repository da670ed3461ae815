"""The report of a study, read in a real browser."""

import numpy as np
import pandas as pd
import pytest
from browsing import loans, small_study, truth
from click.testing import CliRunner

from askless import Costs, Study
from askless.cli import main
from askless.models.auto.members import MEMBERS
from askless.report import study as report
from askless.report import study_report
from askless.report.account import Account
from askless.study.learning.informed_model import PROCESS

HOSTILE = "_<script>document.title='x'</script> $a^$ 猫"


def lead(tab):
    return tab[".lead"].inner_text()


def answer(study, rows):
    study.tell({row: truth(row) for row in rows})


def noisy_study(bad_share=0.3, **options):
    """606 rows that a model gets partly wrong, 120 of them labelled, and the truth of all."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"income": rng.normal(size=606), "age": rng.normal(size=606)})
    risk = table["income"] + rng.normal(size=606)
    labels = pd.Series(np.where(risk < risk.quantile(bad_share), "bad", "good"))
    study = Study.create(None, table, classes=["good", "bad"], model="logistic", strategy="margin", **options)
    study.tell(labels[:100])
    study.run(lambda rows: labels[rows.index], budget=20, batch=20)
    return study, labels


def test_it_works_before_the_study_can_decide(read, lines):
    study = small_study(None)
    assert lead(read(study_report(study))) == "None of the 40 rows is labelled, so nothing is decided yet."
    answer(study, [100, 102])
    tab = read(study_report(study))
    assert lead(tab).startswith("Of 40 rows, 2 are labelled. askless cannot decide the rest")
    assert lines(tab, "The rows")[-2:] == [["Not decided yet", "38"], ["All rows", "40"]]


def test_the_audits_figure_goes_to_the_rows_that_it_describes(read, lines):
    study, labels = noisy_study()
    assert lead(read(study_report(study))).endswith("How many of those decisions are wrong is not measured yet.")
    study.tell(labels[study.audit(60).index])
    quality, tab = study.quality(), read(study_report(study))
    assert lead(tab).startswith(
        "Of 606 rows, 120 were labelled, and askless decided the other 486. "
        f"An audit finds {quality.error:.1%} ({quality.low:.1%} to {quality.high:.1%}) of those 486 decisions wrong. "
        f"Deciding “good” every time would get {quality.baseline.value:.1%}"
    )
    assert [count for _, count in lines(tab, "The rows")] == ["120", "100", "20", "486", "60", "426", "606"]
    decided = study.predict()["label"].value_counts()
    good, bad, total = lines(tab, "The classes")
    assert [good[4], bad[4]] == [str(decided["good"]), str(decided["bad"])]
    assert total == ["All classes", "120", "60", "426", "606"]
    predicted = study.predict().query("source == 'predicted'")["label"].value_counts()
    assert [good[3], bad[3]] == [str(predicted["good"]), str(predicted["bad"])]


def test_rows_skipped_before_the_audit_are_not_given_its_figure(read, lines):
    study, labels = noisy_study()
    study.skip(study.ask(6).index)
    study.tell(labels[study.audit(60).index])
    tab = read(study_report(study))
    assert "decided the other 486" in lead(tab)
    assert "of the 480 decisions that it covers" in lead(tab)
    assert [count for _, count in lines(tab, "The rows")][3:] == ["486", "60", "420", "6", "606"]


@pytest.mark.parametrize("seed", range(3))
def test_whatever_happens_the_account_adds_up(seed):
    rng = np.random.default_rng(seed)
    study = small_study(None, loans(120), labels=6)
    drawn, audited_steps = set(), 0

    def audit():
        if study.quality() is None or study.quality().stale:
            drawn.clear()
        rows = study.audit(4).index
        drawn.update(rows)
        study.tell({row: truth(row) for row in rows[1:]}, skip=rows[:1])

    calls = [
        audit,
        audit,
        lambda: answer(study, study.ask(1).index),
        lambda: study.skip(study.ask(2).index),
        lambda: [study.tell({100: "bad"}), study.undo()],
        lambda: [answer(study, study.ask(1).index), study.undo()],
    ]
    for call in rng.choice(calls, 20):
        call()
        account, labels = Account.of(study), study.labels()
        assert account.labelled + account.decided == study.predict()["label"].value_counts().to_dict()
        assert account.sources.total() == account.labelled.total()
        if account.audited:
            audited_steps += 1
            assert account.labelled == labels[~labels.index.isin(drawn)].value_counts().to_dict()
            assert 0 <= account.outside_audit <= len(study.skipped())
    assert audited_steps > 3


def test_a_label_told_while_the_report_is_made_is_counted_once(monkeypatch):
    study = small_study(None, labels=6)
    export = study.export
    monkeypatch.setattr(study, "export", lambda: [answer(study, [120]), export()][1])
    account = Account.of(study)
    assert (account.labelled.total(), account.decided.total()) == (7, 33)


def test_with_costs_the_cost_leads(read, lines):
    study, labels = noisy_study(costs=Costs.miss({"bad": 5}))
    study.tell(labels[study.audit(60).index])
    quality, tab = study.quality(), read(study_report(study))
    assert f"puts the average cost of those 486 decisions at {quality.cost:.3g} (" in lead(tab)
    assert f"Deciding “bad” every time would cost {quality.baseline_cost.value:.3g} (" in lead(tab)
    assert tab[".tile strong"].first.inner_text() == f"{quality.cost:.3g}"
    assert lines(tab, "What mistakes cost") == [["“bad”", "5"], ["“good”", "1"]]


def test_an_audit_that_is_unfinished_or_stale_gives_no_flattering_figure(read):
    study, labels = noisy_study()
    rows = study.audit(60).index
    study.tell(labels[rows[:30]])
    tab = read(study_report(study))
    assert "An audit of those decisions is under way, with 30 of its 60 rows answered." in lead(tab)
    assert "%" not in " ".join(tab['header, .tiles, section:has(h2:has-text("How good"))'].all_inner_texts())

    study.skip(rows[30:])
    quality, tab = study.quality(), read(study_report(study))
    assert f"An audit finds between {quality.low:.1%} and {quality.high:.1%} of those 486 decisions" in lead(tab)
    assert tab[".tile strong"].first.inner_text() == f"{quality.low:.1%} to {quality.high:.1%}"
    assert f"{quality.error:.1%}" not in tab['section:has(h2:has-text("How good"))'].inner_text()

    study.tell(labels[study.ask(1).index])
    tab = read(study_report(study))
    assert lead(tab).endswith(
        "other 455. The last audit is out of date, so how many of those decisions are wrong is not known."
    )
    assert "about 486 earlier decisions" in tab["main"].inner_text()


def test_a_rare_class_has_an_estimated_share_and_is_named_in_the_result(read, lines):
    study, labels = noisy_study(bad_share=0.03)
    assert "%" not in repr(lines(read(study_report(study)), "The classes"))
    rare_share = (labels.drop(study.labels().index) == "bad").mean()
    study.tell(labels[study.audit(60).index])
    share, tab = study.quality().shares["bad"], read(study_report(study))
    assert share.low <= rare_share <= share.high
    estimate = f"{share.value:.1%} ({share.low:.1%} to {share.high:.1%})"
    assert lines(tab, "How good")[-1] == ["bad", estimate, "too few rows to say", "too few rows to say"]
    assert "too few rows of “bad” to say how many are found" in lead(tab)
    assert str(study.advice()) in tab["main"].inner_text()

    study.tell(labels[study.audit(400).index])
    found = study.quality().recall["bad"]
    assert f"askless finds {found.value:.0%} ({found.low:.0%} to {found.high:.0%}) of the rows of “bad”." in lead(
        read(study_report(study))
    )


def test_it_gives_its_grounds_in_plain_words_and_nothing_of_an_ignored_column(read, lines):
    rng = np.random.default_rng(0)
    table = loans(80).assign(secret=[f"private {n % 2}" for n in range(80)], noise=rng.choice(list("abcdefghijkl"), 80))
    study = small_study(None, table, ignore=["secret"], model="auto", descriptions={"bad": "<i>Written off</i>"})
    study.tell({row: truth(row) for row in range(100, 160)} | {104: "bad"})
    study.note(104, "<b>Asked twice</b>")
    study.note(105, "of no interest")
    html = study_report(study)
    assert not any(word in html for word in ("secret", "private", "of no interest"))
    tab = read(html)
    assert tab['section:has(h2:text("Which columns")) dt'].first.inner_text() == "income"
    assert lines(tab, "second look")[0] == ["104\nNote: <b>Asked twice</b>", "bad", "good"]
    assert lines(tab, "The classes")[1][0] == "bad\n<i>Written off</i>"
    assert set(report.MEMBERS) == {*MEMBERS, PROCESS}
    methods = tab['section:has(h2:text("How askless decides")) dt'].all_inner_texts()
    assert methods
    assert set(methods) <= set(report.MEMBERS.values())


def test_a_column_that_gives_the_label_away_is_named_beside_the_result(read):
    table = loans(120).drop(columns="income").assign(outcome=[f"{truth(row)} loan" for row in range(120)])
    tab = read(study_report(small_study(None, table, labels=80)))
    (warning,) = tab[".warning"].all_inner_texts()
    assert "outcome" in warning


def test_names_stay_text_among_many_classes(read, lines):
    classes = [HOSTILE, *(f"kind {n}" for n in range(19))]
    study = small_study(None, classes=classes, costs=Costs.miss({HOSTILE: 2.5}))
    study.tell({100 + n: classes[n % 5] for n in range(40)})
    tab = read(study_report(study, title=HOSTILE))
    assert tab["h1"].inner_text() == HOSTILE
    assert lead(tab) == "All 40 rows are labelled, so askless had none to decide."
    assert tab["svg text:visible"].filter(has_text="_<script>").count() == 1
    assert lines(tab, "What mistakes cost") == [[f"“{HOSTILE}”", "2.5"], ["of any other class", "1"]]


def test_a_grid_of_costs_has_a_line_for_each_true_class(read, lines):
    costs = Costs.from_matrix([[0.5, 1], [1200, 0]], ["good", "bad"], rows="true")
    tab = read(study_report(small_study(None, costs=costs)))
    assert lines(tab, "What mistakes cost") == [["good", "0.5", "1"], ["bad", "1,200", "0"]]


def test_the_command_writes_beside_the_study_and_over_nothing_that_matters(tmp_path):
    loans().to_csv(table := tmp_path / "loans.csv", index=False)
    small_study(path := tmp_path / "loans.study", table, labels=6).close()
    assert CliRunner().invoke(main, ["report", str(path)]).exit_code == 0
    assert "Of 40 rows, 6 were labelled" in (tmp_path / "loans-report.html").read_text(encoding="utf-8")

    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for output in (path, table, tmp_path / "report.pdf", tmp_path / "no folder" / "report.html"):
        assert CliRunner().invoke(main, ["report", str(path), "-o", str(output)]).exit_code == 2
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_copies_of_labelled_rows_are_outside_the_audit(read, lines):
    table = pd.concat([loans(100)] * 3).assign(id=range(100, 400))
    study = small_study(None, table, labels=20)
    answer(study, study.audit(30).index)
    tab = read(study_report(study))
    assert "decided the other 280" in lead(tab)
    assert "of the 240 decisions that it covers" in lead(tab)
    assert [count for _, count in lines(tab, "The rows")][2:] == ["280", "30", "210", "40", "300"]


def test_it_follows_a_withdrawn_audit_and_merged_classes(read, lines):
    study = small_study(None, classes=["good", "bad", "poor"], labels=10)
    study.tell({111: "poor"})
    answer(study, study.audit(10).index[:4])
    study.withdraw_audit()
    study.merge_class("poor", "bad")
    tab = read(study_report(study))
    assert "The last audit is out of date" in lead(tab)
    assert lines(tab, "The rows")[:3] == [
        ["Labelled", "15"],
        ["labelled without being asked for", "11"],
        ["drawn for an earlier audit", "4"],
    ]
    assert [line[0] for line in lines(tab, "The classes")] == ["good", "bad", "All classes"]
