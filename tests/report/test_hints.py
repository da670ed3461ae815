"""Hints in the report of a study."""

from browsing import loans, small_study, truth

from askless.report import study_report

SOURCE = "<script>old</script> rule"


def test_decisions_without_a_label_are_said_to_rest_on_the_hints(read, lines):
    study = small_study(None)
    study.hint({row: truth(row) for row in range(100, 140)}, source=SOURCE)
    tab = read(study_report(study))
    assert tab[".lead"].inner_text().startswith("askless decided all 40 rows, with no label to learn from.")
    assert f"rest on no label, only on the hints of {SOURCE!r}" in tab["main"].inner_text()
    assert lines(tab, "The rows")[-2:] == [["Decided by askless", "40"], ["All rows", "40"]]
    study.tell({row: truth(row) for row in study.audit(12).index})
    assert "An audit finds" in read(study_report(study))[".lead"].inner_text()


def test_each_source_has_the_words_of_the_status(read, lines):
    study = small_study(None, loans().assign(old="good"), hint="old", labels=10)
    study.hint({row: truth(row) for row in range(100, 130)}, source=SOURCE)
    study.tell({row: truth(row) for row in study.audit(12).index})
    shown = lines(read(study_report(study)), "How far the hints")
    assert shown == [[known.source, known.summary] for known in study.status().hints]
    assert [source for source, summary in shown if "drawn at random" in summary] == ["old", SOURCE]
