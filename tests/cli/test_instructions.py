"""The owner's instructions, from the shell to a questions workbook and back."""

import pytest

from askless import AsklessError, Study
from askless.limits import INSTRUCTION_CHARACTERS
from askless.tables import Reading, read_table


def test_a_workbook_has_the_instructions_as_text_and_can_be_asked_for_again(askless, study):
    lines = ["=Judge by the income.", "If in doubt, skip."]
    assert lines[1] in askless("set", study, "--instructions", "\n\n".join(lines)).stderr
    askless("set", study, "--price", "1")
    for _ in range(2):  # The second would be refused if the sheet passed for something that a person had typed.
        askless("ask", study, "-o", "questions.xlsx")
    assert read_table("questions.xlsx", Reading(sheet="Instructions", header=1)).cells["instructions"].tolist() == lines
    askless("set", study, "--instructions", "")
    with Study.open(study) as opened:
        assert opened.instructions == ""


def test_new_instructions_leave_an_audit_standing(study, taught):
    with Study.open(study) as opened:
        opened.audit(5)
        opened.set(instructions="Take your time.")
        assert not opened.audit_progress().stale
        for wrong in ["x" * (INSTRUCTION_CHARACTERS + 1), ["a list"]]:
            with pytest.raises(AsklessError, match="The instructions"):
                opened.set(instructions=wrong)
        assert opened.instructions == "Take your time."
