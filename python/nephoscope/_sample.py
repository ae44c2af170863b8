"""Files to try the package on."""

from pathlib import Path

from . import _native
from ._process import threads
from ._types import FileName


def sample(folder: FileName) -> Path:
    """Writes simulated files into a new or empty folder, as `nephoscope sample` does, and returns its path.

    They are `infrared/` and `vapour/` (five scans of two layers of cloud), `model.nc` (the air that those are in),
    `radar/` (nine frames of showers) and `particles/` (four pairs). A folder that holds them already is left as it is.
    """
    _native.write_sample(threads(), folder)
    return Path(folder)
