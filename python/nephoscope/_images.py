"""Arrays as a row of images, each turned into pixels only when it is needed."""

import json
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from . import _native, _places, _times

PACKING_ATTRIBUTES = ("_FillValue", "missing_value", "scale_factor", "add_offset", "_Unsigned")
# Along any other dimension without times, the images may be bands or levels.
SEQUENCE_DIMENSIONS = ("time", "t", "frame", "dim_0", "concat_dim")


@dataclass(frozen=True)
class Image:
    array: Any
    name: str
    time: str | None

    def labelled(self) -> tuple[NDArray[np.float32], str, list[NDArray[np.float32]]]:
        """Contiguous float32 pixels are not copied."""
        label: dict[str, Any] = {"name": self.name, "time": self.time}
        array, planes = self.array, {}
        try:
            _native.check_size(array.shape[1], array.shape[0])
            if isinstance(array, xr.DataArray):
                planes = _places.planes(array)
                label |= {"channel": channel_of(array), "description": _places.description(array, planes)}
                array = _unpacked(array)
        except ValueError as cause:
            raise ValueError(f"{self.name}: {cause}") from None
        if array.dtype.kind not in "biuf":
            raise TypeError(f"{self.name}: its values are {array.dtype}, and not real numbers")
        # A magnitude beyond float32's is missing, as in a file.
        with np.errstate(over="ignore"):
            if np.ma.isMaskedArray(array):
                array = np.ma.filled(array.astype(np.float32), np.nan)
            return _in_rows(array), json.dumps(label), [_in_rows(plane) for plane in planes.values()]


def _in_rows(array: Any) -> NDArray[np.float32]:
    return np.require(np.asarray(array), np.float32, ["C", "A"])


def channel_of(array: xr.DataArray) -> str | None:
    """satpy keeps the name among the attributes, and Dask names an array that has none after its task."""
    name = array.attrs.get("name", array.name)
    is_of_task = array.chunks is not None and array.name == name == array.data.name
    return name if isinstance(name, str) and not is_of_task else None


def _unpacked(array: xr.DataArray) -> Any:
    # satpy calibrates, and leaves the file's scale among the attributes.
    honoured = PACKING_ATTRIBUTES[:1] if "area" in array.attrs else PACKING_ATTRIBUTES
    packing = {name: array.attrs[name] for name in honoured if name in array.attrs}
    if not packing:
        return array.values
    return xr.decode_cf(xr.Dataset({"packed": (array.dims, array.values, packing)}))["packed"].values


def _variable_of(dataset: xr.Dataset, variable: str | None, what: str) -> xr.DataArray:
    """With the grid mapping and the times that the dataset keeps for it."""
    offered = [str(name) for name, array in dataset.data_vars.items() if array.ndim >= 2]
    if variable not in offered and (variable is not None or len(offered) != 1):
        raise ValueError(f"{what}: choose one of the dataset's images with variable=: {', '.join(offered)}")
    array = dataset[variable or offered[0]]
    beside = [name for name in (array.attrs.get("grid_mapping"), *_times.OWN_COORDINATES) if name in dataset.data_vars]
    array = array.assign_coords({name: dataset[name] for name in beside if set(dataset[name].dims) <= set(array.dims)})
    starts = {name: dataset.attrs[name] for name in _times.START_ATTRIBUTES if name in dataset.attrs}
    return array.assign_attrs(starts | array.attrs)


def _without_single_dimensions(array: xr.DataArray) -> xr.DataArray:
    single = [name for name, size in array.sizes.items() if size == 1]
    return array.squeeze(single[: max(array.ndim - 2, 0)])


def _sequence_dimension(stack: xr.DataArray, what: str) -> Hashable:
    """A scan's rows may have times too, so a name comes first."""
    named = [name for name in stack.dims if name in SEQUENCE_DIMENSIONS]
    timed = [name for name in stack.dims if name not in ("x", "y") and _times.along(stack, name)]
    if not named + timed:
        raise ValueError(
            f"{what}: none of its dimensions {stack.dims} is time; select one image, or pass a list of consecutive ones"
        )
    return (named + timed)[0]


class Images:
    """One array of two or three dimensions, or a list of those with two. `what` names each in messages."""

    def __init__(self, given: Any, what: str, variable: str | None = None) -> None:
        self._what, self._variable = what, variable
        self._made: dict[int, Image] = {}
        self._arrays: Any = [self._as_image(item) for item in given] if isinstance(given, list) else self._as_array(given)
        if getattr(self._arrays, "ndim", 3) != 3:
            self._arrays = [self._as_image(self._arrays)]
        self.times: list[str | None] = [None] * len(self._arrays)
        if isinstance(self._arrays, xr.DataArray):
            dimension = _sequence_dimension(self._arrays, what)
            self._arrays = self._arrays.transpose(dimension, ...)
            self.times = _times.along(self._arrays, dimension) or [None] * len(self._arrays)
        elif isinstance(self._arrays, list):
            self.times = [_times.of_image(item) if isinstance(item, xr.DataArray) else None for item in self._arrays]

    def _as_array(self, given: Any) -> Any:
        given = _variable_of(given, self._variable, self._what) if isinstance(given, xr.Dataset) else given
        if isinstance(given, xr.DataArray):
            return _without_single_dimensions(given)
        return given if hasattr(given, "ndim") else np.asanyarray(given)

    def _as_image(self, given: Any) -> Any:
        array = self._as_array(given)
        if array.ndim != 2:
            raise ValueError(
                f"{self._what}: an array of shape {array.shape} is not an image of rows and columns; "
                "of a colour picture, pass one channel or their mean"
            )
        return array

    def __len__(self) -> int:
        return len(self.times)

    def name(self, place: int) -> str:
        return f"{self._what} {place + 1}" if len(self) > 1 else self._what

    def __getitem__(self, place: int) -> Image:
        """The same object each time, so that a task that takes it thrice is sent it once."""
        if place not in self._made:
            self._made[place] = Image(self._arrays[place], self.name(place), self.times[place])
        return self._made[place]
