from .classical_plane import plot_boundaries as plot_boundaries
from .classical_plane import plot_chosen as plot_chosen
from .classical_scores import plot_evidence as plot_evidence
from .classical_scores import plot_spread as plot_spread
from .curves import plot_learning_curves as plot_learning_curves
from .pool import plot_map as plot_map
from .rankings import plot_columns as plot_columns
from .rankings import plot_comparison as plot_comparison
