"""The calls that give one result."""

import contextlib
import functools
import operator
import os
import tempfile
import threading
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from . import _native
from ._datasets import dataset_of, field_like, nowcast_like, with_absent_flags_missing
from ._keywords import Settings
from ._process import threads, warn
from ._request import Keywords, file_names, listed
from ._scene import Scene
from ._sequence import Companions
from ._types import FileName, FileNames, Frames

if TYPE_CHECKING:
    from ._native import _Document


@contextlib.contextmanager
def _with_model_in_file(given: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """The library reads models from files alone."""
    if not isinstance(given.get("model"), xr.Dataset | xr.DataArray):
        yield given
        return
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "model.nc")
        given["model"].drop_encoding().to_netcdf(path)
        yield {**given, "model": path}


class Tracker:
    """Keeps a GPU, its compiled shaders and the last model between calls.

    The module's functions share one for the process, and threads take turns with it. Make your own to track from
    several threads at once, or to free its memory by dropping it. A pickled one starts afresh.
    """

    def __init__(self) -> None:
        self._native, self._turn = _native.Tracker(), threading.Lock()

    def __reduce__(self) -> tuple[type["Tracker"], tuple[()]]:
        return Tracker, ()

    def _answer(self, scene: _native.Scene, request: str) -> tuple["_Document", list[str]]:
        with self._turn:
            return self._native.answer(threads(), scene, request)

    def _call(
        self, product: Any, frames: Any, triplet: int | None, given: Mapping[str, Any], **more: Any
    ) -> tuple["_Document", Scene]:
        with _with_model_in_file(given) as with_file:
            keywords, frames = Keywords.sort(with_file), listed(frames)
            is_of_arrays = frames._sequence.files is None if isinstance(frames, Scene) else file_names(frames) is None
            request = keywords.request(product, is_of_arrays=is_of_arrays, **more)
            scene = Scene._of(frames, triplet, keywords.reading, takes_latest=product not in ("vectors", "field"))
            companions = Companions(keywords.companions, scene._sequence).of_scene(scene._nth)
            document, messages = self._answer(companions.add_to(scene._native), request)
        warn(messages)
        return document, scene

    def track(
        self,
        frames: Frames | Scene,
        *,
        triplet: int | None = None,
        json: FileName | None = None,
        csv: FileName | None = None,
        geojson: FileName | None = None,
        netcdf: FileName | None = None,
        bufr: FileName | None = None,
        vtk: FileName | None = None,
        force: bool = False,
        reference: FileNames = (),
        **settings: Unpack[Settings],
    ) -> xr.Dataset:
        """Finds the motion of every target box in two or three frames.

        Parameters
        ----------
        frames
            Files or a folder; a list of images, or a stack with time first, as NumPy arrays of any real type or as
            DataArrays; or a `Scene`. NaN and masked pixels are missing. Times, projection and units come from the files
            or the DataArrays, and frames with times are put in order.
        triplet
            Which one of a longer sequence, counted from 1.
        json, csv, geojson, netcdf, bufr, vtk
            Files to write as well. A file that this call names as input is never replaced, and any other image only with `force`.
        reference
            Soundings, a model or other winds to compare with. The attribute `validation` then holds the figures as JSON.
        **settings
            `preset`, and any of `nephoscope.Settings` to change it.

        Returns
        -------
        The variables of the NetCDF export, on (y, x), or along `target` with `split_layers` or `only_ok`. Rejected
        targets keep what was measured: those with `status == 0` are the accepted ones.

        Raises
        ------
        OSError for a file that cannot be read or written, ValueError for frames or settings that cannot be used,
        TypeError for an unknown keyword, and RuntimeError if a GPU that was asked for fails.
        """
        named = {"json": json, "csv": csv, "geojson": geojson, "netcdf": netcdf, "bufr": bufr, "vtk": vtk}
        outputs = [(kind, os.fspath(path)) for kind, path in named.items() if path is not None]
        if (references := file_names(listed(reference))) is None:
            raise TypeError("reference takes the names of files")
        document, _ = self._call("vectors", frames, triplet, settings, outputs=outputs, force=bool(force), reference=references)
        return with_absent_flags_missing(dataset_of(document))

    def field(self, frames: Frames | Scene, *, triplet: int | None = None, **settings: Unpack[Settings]) -> xr.Dataset:
        """The motion at every pixel of the middle frame, as `track --field` writes it.

        It holds `dx`, `dy`, `confidence` and `filled`, and `u` and `v` where there are winds. They are NaN where the
        frame is missing or masked, and on the frames' own coordinates. The arguments are as for `track`.
        """
        document, scene = self._call("field", frames, triplet, settings)
        return field_like(dataset_of(document), scene._array(-2))

    def motion(self, frames: Frames | Scene, *, triplet: int | None = None, **settings: Unpack[Settings]) -> NDArray[np.float32]:
        """The motion at every pixel as pysteps takes it: (2, height, width), `dx` and then `dy`, in pixels a frame.

        Of a longer sequence it takes the last three frames. It is finite everywhere: a missing or masked pixel has the
        motion round it. The arguments are as for `track`; for rain, give `preset="radar"`.
        """
        (sizes, _, arrays), _ = self._call("motion", frames, triplet, settings)
        return arrays[0][2].reshape([size for _, size in sizes])

    def nowcast(
        self, frames: Frames | Scene, steps: int = 6, *, triplet: int | None = None, **settings: Unpack[Settings]
    ) -> xr.DataArray:
        """Carries the last frame forward along the motion of the last three. Nothing grows or decays.

        It is (time, y, x), with the frames' own name, units and coordinates, and NaN for what flows in from outside.
        Frames of 192 px or more in units of rain take the `radar` preset, unless you choose the boxes. The arguments
        are as for `track`.
        """
        document, scene = self._call({"nowcast": max(operator.index(steps), 0)}, frames, triplet, settings)
        return nowcast_like(dataset_of(document), scene._array(-1))


class _Shared(Tracker):
    """Stands for one tracker in each process, since a GPU does not survive a fork."""

    def __reduce__(self) -> tuple[type[Tracker], tuple[()]]:
        return _Shared, ()

    def _answer(self, scene: _native.Scene, request: str) -> tuple["_Document", list[str]]:
        return _tracker_of(os.getpid())._answer(scene, request)


@functools.cache
def _tracker_of(process: int) -> Tracker:
    return Tracker()


SHARED = _Shared()
track, field, motion, nowcast = SHARED.track, SHARED.field, SHARED.motion, SHARED.nowcast
