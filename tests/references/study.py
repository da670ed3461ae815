"""What a study promises about labels and questions, kept in plain dictionaries."""

SKIPPED = object()


class PlainStudy:
    def __init__(self, cells):
        self.cells = dict(cells)  # each id's value; rows with equal values are copies
        self.answers = {}  # id: (label or SKIPPED, the step that gave it)
        self.questions = {}  # id: who asked, in the order of asking
        self.steps = {}  # asker: [(step, {id: what it had before})]
        self.history = []

    def open(self, asker=None):
        return [id for id, who in self.questions.items() if id not in self.answers and asker in (None, who)]

    def free(self):
        return [id for id in self.cells if id not in self.answers and id not in self.questions]

    def labels(self):
        return {id: label for id, (label, _) in self.answers.items() if label is not SKIPPED}

    def skipped(self):
        return {id for id, (label, _) in self.answers.items() if label is SKIPPED}

    def tell(self, given, asker):
        step, before = len(self.history), {}
        for id, label in given.items():
            if id not in self.answers or (label is not SKIPPED and label != self.answers[id][0]):
                before[id] = self.answers.get(id)
                self.answers[id] = label, step
                self.history.append((id, "skip" if label is SKIPPED else "label"))
        if before:
            self.steps.setdefault(asker, []).append((step, before))

    def undo(self, asker):
        step, before = self.steps[asker].pop()
        undone = [id for id in before if self.answers[id][1] == step]
        for id in undone:
            self.history.append((id, "undo"))
            self.answers[id] = before[id]
            if before[id] is None:
                del self.answers[id]
        return undone
