from .auto import AutoClassifier as AutoClassifier
from .gaussian import GaussianClassifier as GaussianClassifier
from .logistic import LogisticClassifier as LogisticClassifier
from .neighbors import NeighborsClassifier as NeighborsClassifier
from .registry import MODELS as MODELS
from .registry import make_model as make_model
from .single_feature import SingleFeatureClassifier as SingleFeatureClassifier
from .vote import FeatureVoteClassifier as FeatureVoteClassifier
