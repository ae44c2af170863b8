"""Sorts a call's keywords into how to read, what is held in memory, and settings."""

import datetime
import difflib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from . import _native
from ._process import DECLARATIONS

READING = [flag["name"] for flag in DECLARATIONS["reading"]]
SETTINGS = [setting["name"] for setting in DECLARATIONS["settings"]]
# These settings take arrays as well as files.
COMPANIONS = ("water_vapour", "mask", "cloud_mask")
OF_RAW_FILES = ("raw_type", "big_endian", "transpose", "flip_x", "flip_y")


def is_file_name(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def listed(given: Any) -> Any:
    """A list for any iterable that is not itself an array or a name."""
    is_whole = is_file_name(given) or hasattr(given, "ndim") or isinstance(given, xr.Dataset)
    return list(given) if isinstance(given, Iterable) and not is_whole else given


def file_names(given: Any) -> list[str] | None:
    """`None` unless it is a name, or a list of nothing else."""
    items = given if isinstance(given, list) else [given]
    return [os.fspath(item) for item in items] if all(map(is_file_name, items)) else None


def _plain(value: Any) -> Any:
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return np.timedelta64(value) / np.timedelta64(1, "s")
    if isinstance(value, np.ndarray | xr.DataArray) and value.dtype.kind == "m":
        return np.asarray(value) / np.timedelta64(1, "s")
    if isinstance(value, np.ndarray | np.generic | xr.DataArray):
        return np.asarray(value).tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"it cannot be a {type(value).__name__}")


def _as_json_value(name: str, value: Any) -> Any:
    try:
        return json.loads(json.dumps(value, default=_plain, allow_nan=False))
    except TypeError as cause:
        raise TypeError(f"{name}: {cause}") from None
    except ValueError:
        raise ValueError(f"{name} must be finite, not {value}") from None


@dataclass(frozen=True)
class Keywords:
    reading: dict[str, Any]
    companions: dict[str, Any]
    settings: dict[str, Any]
    preset: str | None

    @classmethod
    def sort(cls, given: Mapping[str, Any]) -> "Keywords":
        reading, companions, settings = {}, {}, {}
        for name, value in given.items():
            value = listed(value) if name in (*COMPANIONS, "model") else value
            if name in READING:
                reading[name] = _as_json_value(name, value)
            elif name in COMPANIONS and value is not None and file_names(value) is None:
                companions[name] = value
            elif name in (*SETTINGS, "preset"):
                settings[name] = _as_json_value(name, value)
            else:
                hints = difflib.get_close_matches(name, [*READING, *SETTINGS, "preset"], n=1, cutoff=0.65)
                raise TypeError(f'there is no setting named "{name}"' + "".join(f"; did you mean {hint}?" for hint in hints))
        if settings.get("step") is not None and "overlap" in settings:
            raise ValueError("give step or overlap, and not both")
        if (idle := [name for name in OF_RAW_FILES if reading.get(name)]) and not reading.get("raw_shape"):
            raise ValueError(f"{idle[0]} acts only on raw files, which need raw_shape")
        # An array takes the place of any file that the preset names.
        settings |= dict.fromkeys(companions)
        return cls(reading, companions, settings, settings.pop("preset", None))

    def request(self, product: Any, *, is_of_arrays: bool, **more: Any) -> str:
        """As the library takes it. It raises if a setting is wrong."""
        named = {"preset": self.preset, **self.reading, **self.settings}
        words = [f"{name}={value!r}" for name, value in named.items() if value is not None or name in self.settings]
        words = [word.replace("=None", "=...") if word.split("=")[0] in self.companions else word for word in words]
        call = f"nephoscope.track({', '.join(['frames', *words])})"
        is_repeatable = not is_of_arrays and not self.companions
        whole = {"outputs": [], "force": False, "reference": [], **more}
        whole |= {"product": product, "preset": self.preset, "settings": self.settings}
        request = json.dumps(whole | {"command": None if is_repeatable else call}, default=_plain)
        _native.check_request(request)
        return request
