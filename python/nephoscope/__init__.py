"""Measures the motion of cloud, rain and particles by normalised cross-correlation, on the GPU if there is one.

>>> import nephoscope
>>> folder = nephoscope.sample("sample")
>>> winds = nephoscope.track(folder / "infrared", triplet=1, preset="precise")
>>> accepted = winds.where(winds.status == 0)

The keywords are the command line's flags, with underscores. `help(nephoscope.Settings)` lists them.
"""

from ._batch import batch
from ._keywords import Reading, Settings
from ._plot import plot
from ._process import DECLARATIONS, NephoscopeWarning
from ._sample import sample
from ._scene import Scene
from ._tracker import Tracker, field, motion, nowcast, track

__version__: str = DECLARATIONS["version"]
__all__ = [
    "NephoscopeWarning",
    "Reading",
    "Scene",
    "Settings",
    "Tracker",
    "batch",
    "field",
    "motion",
    "nowcast",
    "plot",
    "sample",
    "track",
]
