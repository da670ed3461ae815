"""The stated limits. Each is a round figure, chosen to lie above what users bring."""

from __future__ import annotations

from askless.errors import AsklessError

COLUMNS = 20_000
CLASSES = 1_000
CELL_CHARACTERS = 1_000_000
INSTRUCTION_CHARACTERS = 20_000  # They fit one cell of a workbook.
ROW_BYTES = 2**24  # of a text file, in UTF-8: the size of the blocks that the parser takes
WORKBOOK_BYTES = 2**30  # once unpacked
UNPACKED_BYTES = 2**30  # of a compressed file or an archive
JSON_CELLS = 200_000_000  # records times distinct fields
WORKBOOK_CELLS = 50_000_000  # in the rectangle from A1 to a sheet's last filled row and column
EMBEDDED_CHARACTERS = 50_000_000  # past which a sentence model is not the default: 10 to 20 minutes of one core
UPLOAD_BYTES = 2**30  # of a file that is dropped on the page
SEARCHED_CHARACTERS = 200  # in the words of a search
SEARCHED_ROWS_ON_DISK = 500_000  # the first rows of a Parquet pool
QUADRATIC_TERMS = 5_150  # what 100 columns expand to
GRID_CELLS = 200_000_000
SENT_COLUMNS = 500  # to a language model
SENT_CHARACTERS = 8_000  # of a cell, to a language model: about 2,000 tokens
CALLS_AT_ONCE = 64
PICTURES = 200_000  # rows in a study with pictures
PICTURE_PIXELS = 120_000_000
PICTURE_BYTES = 2**28


def check_columns(count: int, where: str) -> None:
    if count > COLUMNS:
        raise AsklessError(
            f"There are more columns in {where} than the limit of {COLUMNS:,}. "
            "Keep the columns that matter, with one row for each thing to classify."
        )


def check_unpacked(size: int, where: str) -> None:
    if size > UNPACKED_BYTES:
        raise AsklessError(
            f"{where} unpacks to more than the limit of {UNPACKED_BYTES // 2**20:,} MiB. "
            "Unpack it yourself, or save the table as Parquet."
        )


def check_json_size(records: int, fields: int, where: str) -> None:
    check_columns(fields, where)
    if records * fields > JSON_CELLS:
        raise AsklessError(
            f"The {records:,} records of {where} have {fields:,} or more different fields, and the limit is "
            f"{JSON_CELLS:,} cells. Keep the fields that matter, or save the table as Parquet."
        )


def check_classes(count: int) -> None:
    if count > CLASSES:
        raise AsklessError(
            f"There are {count:,} classes, and the limit is {CLASSES:,}. "
            "Check that the labels are classes, not ids or measurements, or merge the rare ones."
        )


def check_instructions(text: object) -> None:
    if not isinstance(text, str):
        raise AsklessError(f"The instructions cannot be a {type(text).__name__}. Give one text.")
    if len(text) > INSTRUCTION_CHARACTERS:
        raise AsklessError(
            f"The instructions have {len(text):,} characters, and the limit is {INSTRUCTION_CHARACTERS:,}. "
            "Shorten them, and say what each class means in its own description."
        )


def check_sent_columns(count: int) -> None:
    if count > SENT_COLUMNS:
        raise AsklessError(
            f"A row would go to the language model with {count:,} columns, and the limit is {SENT_COLUMNS:,}. "
            "Ignore the columns that it does not need."
        )


def check_pictures(count: int, where: str) -> None:
    if count > PICTURES:
        raise AsklessError(
            f"There are {count:,} pictures in {where}, and the limit is {PICTURES:,}. "
            "Label a part of them, and decide the others a folder at a time with `askless predict`."
        )


def check_quadratic(columns: int) -> None:
    terms = columns * (columns + 3) // 2
    if terms > QUADRATIC_TERMS:
        raise AsklessError(
            f"The quadratic expansion of {columns:,} features has {terms:,} terms, and the limit is "
            f"{QUADRATIC_TERMS:,}. Use fewer columns, or the model 'logistic' or 'auto'."
        )
