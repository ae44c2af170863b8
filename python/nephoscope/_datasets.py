"""The library's documents as xarray's datasets, decoded as xarray would decode the NetCDF export."""

from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from ._images import PACKING_ATTRIBUTES, channel_of
from ._times import START_ATTRIBUTES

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


def nowcast_like(dataset: xr.Dataset, last: Any) -> xr.DataArray:
    """On the coordinates of the last frame, if that is a DataArray, so that the two line up."""
    (nowcast,) = dataset.data_vars.values()
    nowcast.attrs = dataset.attrs | nowcast.attrs
    if not isinstance(last, xr.DataArray):
        return nowcast
    is_of_place = {name: it.dtype.kind not in "Mm" and name not in ("time", "valid_time") for name, it in last.coords.items()}
    coordinates = {name: last[name].variable for name, is_kept in is_of_place.items() if is_kept}
    inherited = {name: value for name, value in last.attrs.items() if name not in NOT_INHERITED}
    nowcast.attrs.pop("grid_mapping", None)
    coordinates["time"] = nowcast.time.variable
    like = xr.DataArray(nowcast.values, coordinates, ("time", *last.dims), channel_of(last), inherited | nowcast.attrs)
    like.encoding = {name: value for name, value in last.encoding.items() if name == "grid_mapping"}
    return like
