"""Pictures of a fitted model. Each function draws on ``ax``, or on a new figure, and returns it."""

from dimmix.plots._counts import count, trace
from dimmix.plots._density import density
from dimmix.plots._features import assignments, features
from dimmix.plots._partitions import groups, profile, similarity
from dimmix.plots._scatter import clusters
from dimmix.plots._topics import topic_words, topics

__all__ = [
    "assignments",
    "clusters",
    "count",
    "density",
    "features",
    "groups",
    "profile",
    "similarity",
    "topic_words",
    "topics",
    "trace",
]
