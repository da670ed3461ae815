"""What a study promises about labels, classes and questions, kept in plain dictionaries."""

SKIPPED = object()


class Refused(Exception):
    pass


class PlainStudy:
    """A class goes by the name that it first had."""

    def __init__(self, cells, classes):
        self.cells = dict(cells)  # each id's value; rows with equal values are copies
        self.names = {name: name for name in classes}  # first name: name today
        self.merged = {}  # first name: that of the class that it was merged into
        self.answers = {}  # id: [(class or SKIPPED, the step that gave it)], of which the last stands
        self.questions = {}  # id: who asked, in the order of asking
        self.steps = {}  # asker: [a function that takes a step back, and returns the ids that it changed]
        self.tables = []  # the ids that each add brought
        self.history = []

    def classes(self):
        return [name for first, name in self.names.items() if first not in self.merged]

    def open(self, asker=None):
        return [id for id, who in self.questions.items() if id not in self.answers and asker in (None, who)]

    def free(self):
        return [id for id in self.cells if id not in self.answers and id not in self.questions]

    def labels(self):
        standing = {id: answers[-1][0] for id, answers in self.answers.items()}
        return {id: self._today(first) for id, first in standing.items() if first is not SKIPPED}

    def skipped(self):
        return {id for id, answers in self.answers.items() if answers[-1][0] is SKIPPED}

    def tell(self, given, asker):
        step = object()
        changed = self._answer(given, step)
        if changed:
            self.steps.setdefault(asker, []).append(lambda: self._unanswer(changed, step))

    def add(self, cells, labels, asker):
        step = object()
        self.cells |= cells
        self.tables.append(list(cells))
        self._answer(labels, step)

        def take_back():
            answered = [given for id in cells for _, given in self.answers.get(id, []) if given is not step]
            if answered or self.tables[-1] != list(cells):
                raise Refused
            for id in self.tables.pop():
                del self.cells[id]
                self.questions.pop(id, None)
            return self._unanswer(labels, step)

        self.steps.setdefault(asker, []).append(take_back)

    def rename(self, old, new, asker):
        first = self._first(old)
        self.names[first] = new

        def take_back():
            if self.names[first] == new:
                self.names[first] = old
            return []

        self.steps.setdefault(asker, []).append(take_back)

    def merge(self, source, into, asker):
        first = self._first(source)
        self.history += [(id, "merge") for id, label in self.labels().items() if label == source]
        self.merged[first] = self._first(into)

        def take_back():
            before = self.labels()
            del self.merged[first]
            self.history += [(id, "undo") for id, label in self.labels().items() if label != before[id]]
            return []

        self.steps.setdefault(asker, []).append(take_back)

    def undo(self, asker):
        if not self.steps.get(asker):
            raise Refused
        changed = self.steps[asker][-1]()
        self.steps[asker].pop()
        return changed

    def _answer(self, given, step):
        labels, changed = self.labels(), []
        for id, label in given.items():
            if id not in self.answers or (label is not SKIPPED and label != labels.get(id)):
                self.answers.setdefault(id, []).append((label if label is SKIPPED else self._first(label), step))
                self.history.append((id, "skip" if label is SKIPPED else "label"))
                changed.append(id)
        return changed

    def _unanswer(self, ids, step):
        undone = [id for id in ids if self.answers[id][-1][1] is step]
        for id in undone:
            self.history.append((id, "undo"))
            self.answers[id].pop()
            if not self.answers[id]:
                del self.answers[id]
        return undone

    def _first(self, name):
        return next(first for first, today in self.names.items() if today == name)

    def _today(self, first):
        return self._today(self.merged[first]) if first in self.merged else self.names[first]
