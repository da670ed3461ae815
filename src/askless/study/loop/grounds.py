"""What the decisions rest on besides the labels. It needs no model."""

from __future__ import annotations

from askless.errors import AsklessError
from askless.hints import Hints
from askless.study.learning.fitted import known_classes
from askless.study.learning.training_set import TrainingSet
from askless.study.state.hints import in_codes
from askless.study.workspace import Workspace
from askless.wording import listing


def rests_on(workspace: Workspace, training: TrainingSet) -> str:
    """A sentence for the user. It is empty if there are no decisions, or if they rest on the labels alone."""
    settings = training.settings
    hints, _ = hints_in_reach(workspace, training)
    priors = [f"the hints of {listing(one.source for one in hints)}"] if hints else []
    if settings.class_texts:
        is_described = any(record.present and record.description for record in settings.classes.records)
        priors.append(f"the classes' names{' and descriptions' if is_described else ''}")
    if not priors or len(known_classes(training, hints)) < 2:
        return ""
    known = " and ".join(priors)
    if not len(training.seen):
        return f"The decisions rest on no label, only on {known}. Their probabilities are a guess."
    if len(training.seen) == 1:
        name = settings.classes.names[training.seen[0]]
        return f"Every label so far is {name!r}, so the decisions rest mostly on {known}."
    return f"The decisions rest on the labels and, as far as the labels bear them out, on {known}."


def hints_in_reach(workspace: Workspace, training: TrainingSet) -> tuple[list[Hints], bool]:
    """The sources that have hints, and whether the columns are among them. A Parquet pool may be out of reach."""
    try:
        return workspace.fits.hints(training), True
    except AsklessError:  # The status is still shown then.
        stored = (in_codes(given, training.settings.classes) for given in training.stored_hints)
        return [hints for hints in stored if len(hints)], False
