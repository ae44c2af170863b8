"""A result's accepted vectors, drawn with matplotlib."""

from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from ._images import Images
from ._types import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The share of the arrows that are no longer than the space between them.
FITTING_PERCENT = 95


def plot(
    result: xr.Dataset, image: Array | None = None, *, colour_by: str | None = None, across: int = 40, ax: "Axes | None" = None
) -> "Axes":
    """Draws the accepted vectors of `track`, `field` or one time of `batch`, in the frames' columns and rows.

    Parameters
    ----------
    image
        The middle frame, to draw under them.
    colour_by
        A variable, such as `pressure`. By default it is the speed, or without winds the pixels moved.
    across
        At most so many arrows of each layer are drawn along the longer side.
    ax
        Where to draw. By default that is a new figure.

    Where the result has latitudes or winds, the axes are mirrored if north would be down or east left. It needs the `plot` extra.
    """
    import matplotlib.pyplot as plt

    if result.sizes.get("time", 1) > 1:
        raise ValueError("the result has several times; choose one, as with .isel(time=0)")
    result = _field_in_pixels(result) if "filled" in result else result
    if colour_by is not None and colour_by not in result:
        raise ValueError(f"the result has no {colour_by}; colour by one of {', '.join(map(str, result.data_vars))}")
    axes = plt.subplots(layout="constrained")[1] if ax is None else ax
    if image is not None:
        _draw_image(axes, image)
    axes.set(xlabel="Column", ylabel="Row", aspect="equal")
    is_accepted = result["status"] == 0 if "status" in result else result["filled"] == 0
    if is_accepted.any():
        _draw_arrows(axes, result, is_accepted, colour_by, across)
    else:
        axes.set_title("No vector was accepted")
    _turn_north_up(axes, result, is_accepted)
    return axes


def _field_in_pixels(field: xr.Dataset) -> xr.Dataset:
    """Without the frames' own coordinates, and with a speed."""
    rows, columns = field["filled"].shape
    variables = {
        name: (("y", "x"), variable.values, variable.attrs) for name, variable in field.data_vars.items() if variable.ndim
    }
    if "u" in field:
        variables["speed"] = ("y", "x"), np.hypot(field["u"].values, field["v"].values), {"units": "m s-1"}
    return xr.Dataset(variables, {"y": np.arange(rows), "x": np.arange(columns)})


def _of_accepted(variable: xr.DataArray, is_accepted: xr.DataArray) -> NDArray[Any]:
    values: NDArray[Any] = variable.broadcast_like(is_accepted).transpose(*is_accepted.dims).values[is_accepted.values]
    return values


def _label(variable: xr.DataArray) -> str:
    units = variable.attrs.get("units", "1")
    return str(variable.name) if units == "1" else f"{variable.name}, {units}"


def _draw_image(axes: "Axes", image: Array) -> None:
    pixels, *_ = Images([image], "image")[0].labelled()
    is_kelvin = getattr(image, "attrs", {}).get("units") == "K"
    low, high = np.nanpercentile(pixels, [0.2, 99.8])
    axes.imshow(pixels, cmap="gray_r" if is_kelvin else "gray", vmin=low, vmax=high)


def _draw_arrows(axes: "Axes", result: xr.Dataset, is_accepted: xr.DataArray, colour_by: str | None, across: int) -> None:
    names = ("wind_x", "wind_y") if "wind_x" in result else ("x", "y")
    x, y, dx, dy = (_of_accepted(result[name], is_accepted) for name in (*names, "dx", "dy"))
    has_winds = "speed" in result and bool(result["speed"].notnull().any())
    colour_by = colour_by or ("speed" if has_winds else None)
    colours = np.hypot(dx, dy) if colour_by is None else _of_accepted(result[colour_by], is_accepted)

    extent = max(float(result[name].max() - result[name].min()) for name in ("x", "y"))
    own_spacing = extent / np.sqrt(is_accepted.size)
    spacing = max(extent / across, own_spacing, 1.0)
    layers = _of_accepted(result["layer"], is_accepted) if "layer" in result.variables else np.zeros(len(x))
    _, drawn = np.unique(np.stack([layers, x // spacing, y // spacing]), axis=1, return_index=True)
    usual = max(float(np.percentile(np.hypot(dx, dy), FITTING_PERCENT)), 1e-3)
    arrows = axes.quiver(
        *(values[drawn] for values in (x, y, dx, dy, colours)),
        angles="xy",
        scale_units="xy",
        scale=usual / spacing,
        pivot="middle",
    )
    arrows.set_cmap("plasma_r" if colour_by == "pressure" else "plasma")
    key = float(f"{usual:.1g}")
    # The layout leaves no room for a key, but does for a title beside it.
    axes.set_title("Accepted vectors", loc="left")
    axes.quiverkey(arrows, 0.97, 1.03, key, f"{key:g} px a frame", labelpos="W")
    bar = axes.figure.colorbar(arrows, ax=axes, label="px a frame" if colour_by is None else _label(result[colour_by]))
    if colour_by == "pressure":
        bar.ax.invert_yaxis()


def _turn_north_up(axes: "Axes", result: xr.Dataset, is_accepted: xr.DataArray) -> None:
    is_north_down = is_east_left = False
    if "lat" in result.variables and is_accepted.sum() > 2:
        x, y, lat, lon = (_of_accepted(result[name], is_accepted) for name in ("x", "y", "lat", "lon"))
        eastward = (lon - lon[0] + 180) % 360 - 180
        is_north_down, is_east_left = np.cov(y, lat)[0, 1] > 0, np.cov(x, eastward)[0, 1] < 0
    elif "u" in result:
        u, v, dx, dy = (_of_accepted(result[name], is_accepted) for name in ("u", "v", "dx", "dy"))
        is_north_down, is_east_left = np.nansum(v * dy) > 0, np.nansum(u * dx) < 0
    axes.yaxis.set_inverted(not is_north_down)
    axes.xaxis.set_inverted(bool(is_east_left))
