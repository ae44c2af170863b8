"""What a worker does with a run of consecutive scenes. A run that is cut short can be done again."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from ._datasets import NO_FLAG, dataset_of
from ._sequence import Chosen, Parts
from ._tracker import SHARED

LAYERS = [1, 2]
# What only one result could say of itself.
OWN_ATTRIBUTES = ("title", "history", "summary", "engine")


@dataclass(frozen=True)
class Task:
    name: str
    parts: Parts
    companions: Chosen


@dataclass(frozen=True)
class Report:
    name: str
    warnings: list[str]
    failure: str | None


def _absent(variable: xr.Variable) -> float:
    return NO_FLAG if variable.dtype.kind == "i" else np.nan


def _on_grid_of_boxes(rows: xr.Dataset) -> xr.Dataset:
    """A layer's wind lies where its own pixels do, which becomes `wind_x` and `wind_y`."""
    shape = (len(LAYERS), rows.sizes["box_y"], rows.sizes["box_x"])
    places = (rows["layer"].values - 1, *np.unravel_index(rows["box"].values, shape[1:]))
    gridded = xr.Dataset(coords={"layer": LAYERS, "y": rows["box_y"].values, "x": rows["box_x"].values}, attrs=rows.attrs)
    for name, variable in rows.drop_vars(["box", "box_x", "box_y", "layer"]).rename(x="wind_x", y="wind_y").variables.items():
        values = np.full(shape, _absent(variable), variable.dtype)
        values[places] = variable.values
        gridded[name] = ("layer", "y", "x"), values, variable.attrs
    return gridded


def track_one(task: Task, request: str) -> tuple[xr.Dataset, list[str]]:
    """A sector may move between scans, so each result keeps its `lat` and `lon`, and none has a grid mapping."""
    document, warnings = SHARED._answer(task.companions.add_to(task.parts.read()), request)
    result = dataset_of(document).drop_vars(["time", "crs"], errors="ignore").reset_coords(["lat", "lon"])
    for variable in result.variables.values():
        variable.attrs.pop("grid_mapping", None)
    result.attrs = {name: value for name, value in result.attrs.items() if name not in OWN_ATTRIBUTES}
    return _on_grid_of_boxes(result) if "box" in result else result, warnings


def blank(like: xr.Dataset, count: int) -> xr.Dataset:
    """So many results with nothing in them, which take no memory."""
    variables = {
        name: (("time", *it.dims), np.broadcast_to(np.array(_absent(it.variable), it.dtype), (count, *it.shape)), it.attrs)
        for name, it in like.data_vars.items()
    }
    failed = ("time", np.ones(count, np.int8), {"long_name": "1 if these frames could not be tracked"})
    return xr.Dataset({**variables, "failed": failed})


def write_run(tasks: list[Task], request: str, like: xr.Dataset, store: str, start: int) -> list[Report]:
    """The run is one chunk of the store, which no other run touches."""
    run, reports = blank(like, len(tasks)), []
    run = run.copy(data={name: np.array(variable) for name, variable in run.data_vars.items()})
    for nth, task in enumerate(tasks):
        try:
            result, warnings = track_one(task, request)
            if not (result["x"].equals(like["x"]) and result["y"].equals(like["y"])):
                raise ValueError("its frames differ in size from the first that were tracked")
        except (OSError, ValueError) as cause:
            reports.append(Report(task.name, [], str(cause)))
            continue
        for name, variable in result.data_vars.items():
            run[name].values[nth] = variable.values
        run["failed"].values[nth] = 0
        reports.append(Report(task.name, warnings, None))
    run.to_zarr(store, region={"time": slice(start, start + len(tasks))})
    return reports
