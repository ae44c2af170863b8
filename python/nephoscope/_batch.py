"""Tracks a whole sequence with Dask."""

import dataclasses
import json
import operator
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import xarray as xr

from ._keywords import Settings
from ._process import warn
from ._request import Keywords
from ._runs import Report, Task, blank, track_one, write_run
from ._sequence import Companions, Sequence
from ._types import FileName, Frames

# If so many scenes, spread through a sequence, all fail, then the fault is not in one frame.
TRIES_FOR_FIRST = 5
# Each frame may have a warning of its own, and a sequence a great many frames.
MAX_WARNINGS = 20
# Of the settings that may name files, for which a worker's own folder would be the wrong start.
FILE_SETTINGS = ("mask", "model", "water_vapour", "cloud_mask", "profile", "kernel")


def batch(frames: Frames, out: FileName, *, client: Any = None, run: int = 8, **settings: Unpack[Settings]) -> xr.Dataset:
    """Tracks every triplet of a sequence, or every pair with `pairs=True`, on a Dask cluster.

    Each worker process keeps one tracker. It needs the `dask` extra, and a file system that all the workers share.

    Parameters
    ----------
    frames
        Files or a folder, or a DataArray or array along time, which may be chunked.
    out
        A new `.zarr` or `.nc`. It appears only when it is complete, and nothing is ever replaced.
    client
        A `distributed.Client`. Without one, Dask's current scheduler is used.
    run
        How many consecutive triplets make one task, and one chunk of the output.
    **settings
        As for `track`.

    Returns
    -------
    The output, opened lazily: the variables of `track` on (time, y, x), or (time, layer, y, x) with `split_layers`.
    Triplets that span a gap are left out. Those that cannot be tracked give a warning, and have `failed` 1 and `status` -1.
    """
    import dask

    out, run = Path(out).absolute(), operator.index(run)
    _check_output(out)
    if run < 1:
        raise ValueError(f"run must be at least 1, not {run}")
    keywords = _with_whole_paths(Keywords.sort(settings))
    request = keywords.request("vectors_of_sequence", is_of_arrays=False)
    sequence = Sequence(_whole(frames), keywords.reading)
    wanted = _without_gaps(sequence)
    tasks = _tasks(sequence, wanted, Companions(keywords.companions, sequence))

    def compute(function: Callable[..., Any], calls: list[tuple[Any, ...]]) -> list[Any]:
        scheduler = {} if client is None else {"scheduler": client}
        return list(dask.compute(*(dask.delayed(function)(*call) for call in calls), **scheduler))

    like = _first_result(tasks, lambda task: compute(track_one, [(task, request)])[0][0])
    _check_suits_sequence(json.loads(like.attrs["settings"]), sequence)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=f".{out.name}.", suffix=".part") as folder:
        store = os.path.join(folder, "results.zarr")
        _lay_out(store, like, sequence, wanted, run)
        shared = dask.delayed(like, traverse=False)
        calls = [(tasks[start : start + run], request, shared, store, start) for start in range(0, len(tasks), run)]
        reports = [report for some in compute(write_run, calls) for report in some]
        finished = store if out.suffix == ".zarr" else _as_netcdf(store)
        _check_output(out)
        os.rename(finished, out)
    warn(_messages(reports, sequence.noun))
    return xr.open_dataset(out, engine="zarr" if out.suffix == ".zarr" else "netcdf4", chunks={})


def _check_output(out: Path) -> None:
    if out.suffix not in (".zarr", ".nc"):
        raise ValueError(f"{out}: a batch's name ends in .zarr or .nc")
    if os.path.lexists(out):
        raise FileExistsError(f"{out}: it exists, and will not be replaced")
    if not out.parent.is_dir():
        raise FileNotFoundError(f"{out}: its folder does not exist")


def _whole(given: Any) -> Any:
    """With whole paths for the names of any files."""
    if isinstance(given, str | os.PathLike):
        return os.path.abspath(given) if os.path.exists(given) else given
    is_array = hasattr(given, "ndim") or isinstance(given, xr.Dataset)
    return given if given is None or is_array else [_whole(item) for item in given]


def _with_whole_paths(keywords: Keywords) -> Keywords:
    settings = {name: _whole(value) if name in FILE_SETTINGS else value for name, value in keywords.settings.items()}
    is_file = keywords.preset is not None and os.path.isfile(keywords.preset) and Path(keywords.preset).suffix != ""
    return dataclasses.replace(keywords, settings=settings, preset=_whole(keywords.preset) if is_file else keywords.preset)


def _without_gaps(sequence: Sequence) -> list[int]:
    wanted = [nth for nth in range(len(sequence)) if not sequence.spans_gap(nth)]
    names = [sequence.frames_of(nth)[-2]["name"] for nth in range(len(sequence)) if sequence.spans_gap(nth)]
    if not wanted:
        raise ValueError("every triplet spans a gap in time")
    warn(sequence.notes + _at_most([f"the triplet around {name} spans a gap in time, and was not tracked" for name in names]))
    return wanted


def _tasks(sequence: Sequence, wanted: list[int], companions: Companions) -> list[Task]:
    import dask

    # As one value in the graph, the listing goes to each worker once.
    files = None if sequence.files is None else dask.delayed(sequence.files, traverse=False)
    return [
        Task(sequence.frames_of(nth)[-2]["name"], dataclasses.replace(sequence.parts(nth), files=files), companions.of_scene(nth))
        for nth in wanted
    ]


def _first_result(tasks: list[Task], track: Callable[[Task], xr.Dataset]) -> xr.Dataset:
    """It gives the output its shape."""
    failures = []
    for nth in np.unique(np.linspace(0, len(tasks) - 1, TRIES_FOR_FIRST).astype(int)):
        try:
            return track(tasks[nth])
        except (OSError, ValueError) as cause:
            failures.append(cause)
    raise failures[0]


def _check_suits_sequence(settings: dict[str, Any], sequence: Sequence) -> None:
    if settings["only_ok"]:
        raise ValueError("only_ok cannot act on a grid of results; select them afterwards, with status == 0")
    if sequence.files is None and len(sequence) > 1 and "background" in (settings["filter"] or ""):
        raise ValueError('the background filter needs files; of arrays, pass frames - frames.min("time") in its place')


def _lay_out(store: str, like: xr.Dataset, sequence: Sequence, wanted: list[int], run: int) -> None:
    """Writes the coordinates, and leaves the chunks to the workers."""
    import dask.array

    middles = [sequence.frames_of(nth)[-2] for nth in wanted]
    whole = blank(like, len(middles)).assign_coords(like.coords).assign_attrs(like.attrs)
    unwritten = {
        name: dask.array.empty(variable.shape, dtype=variable.dtype, chunks=(run, *variable.shape[1:]))
        for name, variable in whole.data_vars.items()
    }
    whole = whole.copy(data=unwritten).assign_coords(frame=("time", np.array([frame["name"] for frame in middles], object)))
    if (moments := sequence.moments()) is not None:
        whole["time"] = moments[[frame["in_order"] for frame in middles]]
    whole.to_zarr(store, mode="w-", compute=False, zarr_format=2)


def _as_netcdf(store: str) -> str:
    """By this process alone, since a worker that dies while it writes HDF5 would damage the file."""
    import dask

    path = store.removesuffix(".zarr") + ".nc"
    with dask.config.set(scheduler="synchronous"), xr.open_zarr(store) as results:
        chunk = {name: {"zlib": True, "complevel": 1, "chunksizes": (1, *it.shape[1:])} for name, it in results.data_vars.items()}
        plain = results.drop_encoding().assign_coords(frame=("time", np.array(results["frame"].values.tolist(), object)))
        plain.to_netcdf(path, engine="netcdf4", encoding=chunk)
    return path


def _at_most(messages: list[str]) -> list[str]:
    more = len(messages) - MAX_WARNINGS
    return messages[:MAX_WARNINGS] + ([f"there are {more} more like these"] if more > 0 else [])


def _messages(reports: list[Report], noun: str) -> list[str]:
    first_at: dict[str, str] = {}
    for report in reports:
        for warning in report.warnings:
            first_at.setdefault(warning, report.name)
    failures = [f"failed: the {noun} around {report.name}: {report.failure}" for report in reports if report.failure]
    return _at_most([f"first at {name}: {warning}" for warning, name in first_at.items()]) + _at_most(failures)
