from .column import Column as Column
from .column import never_varies as never_varies
from .encoder import TableEncoder as TableEncoder
from .infer import describe_columns as describe_columns
from .kinds.registry import KINDS as KINDS
from .values import read_numbers as read_numbers
from .values import read_values as read_values
from .values import typed as typed
