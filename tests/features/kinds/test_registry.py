import ipaddress
import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from askless import AsklessError, Study
from askless.features import KINDS, Column, describe_columns, read_values
from askless.tables import Reading, Table
from askless.tables.cells import matches


@dataclass(frozen=True)
class AddressColumn(Column):
    """A kind that askless lacks: an IPv4 address, whose features are its bits."""

    kind: str = "address"
    bits: int = 0

    @classmethod
    def recognise(cls, sample):
        return cls(sample.name) if matches(sample.texts, r"^\d+(\.\d+){3}$").all() else None

    def described(self, sample, source):
        bits = int(np.ptp(self.read(self.name, source))).bit_length()
        return replace(self, bits=bits, note=f"{bits} bits vary")

    def read(self, name, source):
        return np.array([int(ipaddress.ip_address(cell)) for cell in source.table.cells[name].tolist()])

    def encoder(self, values, seed, progress):
        return BitEncoder(self.bits)

    def _own_json(self):
        return {"bits": self.bits}

    @classmethod
    def _own_fields(cls, stored):
        return {"bits": stored["bits"]}


class BitEncoder:
    def __init__(self, bits):
        self.suffixes = [f" (bit {bit})" for bit in range(bits)]

    def write(self, values, out):
        out[:] = values >> np.arange(len(out))[:, None] & 1


def hosts(numbers):
    return pd.DataFrame({"host": [f"10.0.{number % 2}.{number // 2}" for number in numbers]}, index=numbers)


def test_a_new_kind_is_one_class_and_one_entry(tmp_path, monkeypatch):
    assert describe_columns(Table(hosts(range(80))))[0].kind == "identifier"
    monkeypatch.setitem(KINDS, "address", AddressColumn)
    classes = ["office", "guest"]
    with Study.create(tmp_path / "s.study", hosts(range(80)), classes=classes, model="logistic") as study:
        study.tell({row: classes[row % 2] for row in study.ask(20).index})
    with Study.open(tmp_path / "s.study") as study:
        assert list(study.columns) == [AddressColumn("host", note="9 bits vary", bits=9)]
        study.add(hosts(range(80, 100)))
        assert study.predict()["label"].tolist() == classes * 50
        assert study.predict(hosts(range(100, 110)))["label"].tolist() == classes * 5
        study.set(kinds={"host": "category"})
        study.set(kinds={"host": "address"})
        assert study.columns[0].bits == 9
    monkeypatch.delitem(KINDS, "address")
    with pytest.raises(AsklessError, match="no kind of column 'address'"):
        Study.open(tmp_path / "s.study").predict()


# As version 0.1.0 stored its columns: with every kind's keys in each.
RELEASED = {
    "name": "a", "kind": "", "note": "a note", "spelling": None, "delimiter": None, "dotted": False, "strays": 0,
    "length": 0, "text_model": None, "unit": "",
}  # fmt: skip


@pytest.mark.parametrize(
    ("stored", "cell", "value"),
    [
        ({"kind": "number", "spelling": "comma", "delimiter": ";", "unit": "kg", "strays": 2}, "1.234 kg", 1234),
        ({"kind": "date", "spelling": "mdy", "dotted": True}, "01.02.68", pd.Timestamp("2068-01-02")),
        ({"kind": "category"}, "x", "x"),
        ({"kind": "text", "text_model": "some/model"}, "x y", "x y"),
        ({"kind": "vector", "length": 1}, "[2.5]", [2.5]),
    ],
)
def test_a_released_column_reads_as_it_did_and_is_stored_under_the_same_keys(stored, cell, value):
    column = Column.from_json(RELEASED | stored)
    table = Table(pd.DataFrame({"a": [cell]}), reading=Reading(delimiter=";"))
    assert read_values(table, [column])["a"][0] == value
    again = json.loads(json.dumps(column.to_json()))
    assert again.items() >= (stored | {"note": "a note"}).items()
    assert Column.from_json(again) == column


@pytest.mark.parametrize("reason", ["identifier", "constant", "empty", "nested"])
def test_a_released_column_that_was_left_out_still_is(reason):
    column = Column.from_json(RELEASED | {"kind": reason, "name": {"tuple": ["a", 1]}})
    assert (column.name, column.kind, column.used) == (("a", 1), reason, False)
