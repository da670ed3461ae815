from . import models as models
from .costs import Costs as Costs
from .errors import AsklessError as AsklessError
