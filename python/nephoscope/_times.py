"""When a DataArray's images were taken, as UTC texts."""

import datetime
from collections.abc import Hashable
from typing import Any

import numpy as np
import xarray as xr

from . import _native

OWN_COORDINATES = ("valid_time", "time")
START_ATTRIBUTES = ("start_time", "time_coverage_start")


def _text(moment: Any) -> str | None:
    if isinstance(moment, np.datetime64):
        return None if np.isnat(moment) else f"{np.datetime_as_string(moment, unit='ns')}Z"
    if isinstance(moment, datetime.datetime) and moment.tzinfo is not None:
        moment = moment.astimezone(datetime.UTC).replace(tzinfo=None)
    # This takes cftime's dates too.
    text = moment.isoformat() if hasattr(moment, "isoformat") else moment
    return _native.parse_time(text) if isinstance(text, str) else None


def _of_coordinate(coordinate: xr.DataArray) -> list[str | None]:
    """Empty if it does not hold times."""
    variable = coordinate.variable
    if " since " in str(variable.attrs.get("units")):
        variable = xr.decode_cf(xr.Dataset({"moments": variable}))["moments"].variable
    texts = [_text(moment) for moment in variable.values.ravel()] if variable.dtype.kind in "MO" else []
    return texts if any(texts) else []


def _best_first(array: xr.DataArray) -> list[Hashable]:
    own: list[Hashable] = [name for name in OWN_COORDINATES if name in array.coords]
    return own + [name for name in array.coords if name not in own]


def along(array: xr.DataArray, dimension: Hashable) -> list[str | None]:
    """Empty if no coordinate gives times along it."""
    names = (name for name in _best_first(array) if array[name].dims == (dimension,))
    return next(filter(None, (_of_coordinate(array[name]) for name in names)), [])


def of_image(array: xr.DataArray) -> str | None:
    """An image cut from a stack keeps the stack's attribute, so its own coordinate comes first."""
    own = (_of_coordinate(array[name]) for name in OWN_COORDINATES if name in array.coords and array[name].ndim == 0)
    stated = (_text(array.attrs.get(name)) for name in START_ATTRIBUTES)
    start = next((texts[0] for texts in own if texts), None) or next(filter(None, stated), None)
    if start is not None:
        return start
    # A forecast's reference time is the same for all its frames, and is refused for that.
    scalars_first = sorted((name for name in array.coords if array[name].ndim <= 1), key=lambda name: array[name].ndim)
    others = next(filter(None, (_of_coordinate(array[name]) for name in scalars_first)), [])
    return min(filter(None, others), key=to_numpy, default=None)


def to_numpy(text: str) -> np.datetime64:
    return np.datetime64(text.removesuffix("Z"), "ns")
