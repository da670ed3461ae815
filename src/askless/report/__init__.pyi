from .document import check_report as check_report
from .document import write_report as write_report
from .results import columns_report as columns_report
from .results import comparison_report as comparison_report
from .results import simulation_report as simulation_report
from .study import study_report as study_report
