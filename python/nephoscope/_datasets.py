"""The library's documents as xarray's datasets, decoded as xarray would decode the NetCDF export."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from ._images import PACKING_ATTRIBUTES, channel_of
from ._times import OWN_COORDINATES, START_ATTRIBUTES

if TYPE_CHECKING:
    from ._native import _Document

COORDINATES = ("x", "y", "lat", "lon", "time", "crs")
NO_FLAG = -1
# A nowcast is of other times than the frame that it starts from, and is not packed.
NOT_INHERITED = (*START_ATTRIBUTES, *PACKING_ATTRIBUTES, "end_time", "time_coverage_end", "time_parameters")


def _scalars_plain(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: value[0] if isinstance(value, np.ndarray) and len(value) == 1 else value for name, value in attributes.items()}


def dataset_of(document: "_Document") -> xr.Dataset:
    """A flag that is absent is -1."""
    sizes, attributes, arrays = dict(document[0]), document[1], document[2]
    variables = {}
    for name, dimensions, values, about in arrays:
        about.pop("coordinates", None)
        if name == "time" and " since " in about["units"]:
            del about["units"]
            values = np.round(values * 1e6).astype("datetime64[us]").astype("datetime64[ns]")
        shaped = values.reshape([sizes[dimension] for dimension in dimensions])
        variables[name] = xr.Variable(dimensions, shaped, _scalars_plain(about))
    coordinates = {name: variables.pop(name) for name in COORDINATES if name in variables}
    return xr.Dataset(variables, coordinates, _scalars_plain(attributes))


def with_absent_flags_missing(dataset: xr.Dataset) -> xr.Dataset:
    for name in ("height_method", "tracer"):
        if name in dataset and (flags := dataset[name].values).min() == NO_FLAG:
            dataset[name] = dataset[name].copy(data=np.where(flags == NO_FLAG, np.float32("nan"), flags))
    return dataset


def _coordinates_of_place(frame: xr.DataArray) -> dict[Hashable, xr.Variable]:
    is_of_time = {name: it.dtype.kind in "Mm" or name in OWN_COORDINATES for name, it in frame.coords.items()}
    return {name: frame[name].variable for name in frame.coords if not is_of_time[name]}


def _encoding_of_place(frame: xr.DataArray) -> dict[Hashable, Any]:
    """It names the grid mapping, if that is among the coordinates."""
    name = frame.encoding.get("grid_mapping", frame.attrs.get("grid_mapping"))
    return {"grid_mapping": name} if name in frame.coords else {}


def field_like(dataset: xr.Dataset, middle: Any) -> xr.Dataset:
    """On the coordinates of the middle frame, if that is a DataArray, so that the two line up."""
    if not isinstance(middle, xr.DataArray):
        return dataset
    coordinates, encoding = _coordinates_of_place(middle), _encoding_of_place(middle)
    if "area" in middle.attrs and middle.dims == ("y", "x"):
        # satpy's projection is an object that NetCDF cannot hold, so the library's own stays.
        return dataset.assign_coords({name: coordinates[name] for name in middle.dims if name in coordinates})
    variables = {}
    for name, variable in dataset.data_vars.items():
        variable.attrs.pop("grid_mapping", None)
        variables[name] = xr.Variable(middle.dims, variable.values, variable.attrs, encoding)
    return xr.Dataset(variables, coordinates, dataset.attrs)


def nowcast_like(dataset: xr.Dataset, last: Any) -> xr.DataArray:
    """On the coordinates of the last frame, if that is a DataArray, so that the two line up."""
    (nowcast,) = dataset.data_vars.values()
    nowcast.attrs = dataset.attrs | nowcast.attrs
    if not isinstance(last, xr.DataArray):
        return nowcast
    coordinates = _coordinates_of_place(last)
    inherited = {name: value for name, value in last.attrs.items() if name not in NOT_INHERITED}
    nowcast.attrs.pop("grid_mapping", None)
    coordinates["time"] = nowcast.time.variable
    like = xr.DataArray(nowcast.values, coordinates, ("time", *last.dims), channel_of(last), inherited | nowcast.attrs)
    like.encoding = {name: value for name, value in last.encoding.items() if name == "grid_mapping"}
    return like
