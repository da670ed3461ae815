from .column import KINDS as KINDS
from .column import Column as Column
from .encoder import TableEncoder as TableEncoder
from .infer import describe_columns as describe_columns
from .values import read_numbers as read_numbers
from .values import read_values as read_values
from .values import typed as typed
