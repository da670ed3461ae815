from .curves import plot_learning_curves as plot_learning_curves
from .rankings import plot_columns as plot_columns
from .rankings import plot_comparison as plot_comparison
from .pool import plot_map as plot_map
