"""What the public functions take."""

import os
from collections.abc import Iterable
from typing import Any, TypeAlias

import xarray as xr
from numpy.typing import NDArray

FileName: TypeAlias = str | os.PathLike[str]
FileNames: TypeAlias = FileName | Iterable[FileName]
Array: TypeAlias = NDArray[Any] | xr.DataArray
Frames: TypeAlias = FileNames | Array | xr.Dataset | Iterable[Array | xr.Dataset]
