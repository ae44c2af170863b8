"""Where a DataArray's pixels lie, in CF's terms. The library reads that as it reads a file's header."""

import re
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import xarray as xr

NETCDF_NAME = re.compile(r"[A-Za-z][\w.+-]*")
# xarray has already unpacked the values that these would be compared with.
STALE_ATTRIBUTES = ("valid_range", "valid_min", "valid_max", "missing_value")
# How far from a pixel's centre a coordinate may lie, in pixels, and still be that pixel's.
ON_CENTRE = 0.05
AREA_MAPPING = "crs_of_area"
MAPPING_ATTRIBUTES = ("grid_mapping_name", "crs_wkt")


def _attributes(attributes: Mapping[Hashable, Any]) -> dict[str, str | list[float]]:
    """Those that NetCDF could hold."""
    plain: dict[str, str | list[float]] = {}
    for name, value in attributes.items():
        if not isinstance(name, str) or not NETCDF_NAME.fullmatch(name) or name in STALE_ATTRIBUTES:
            continue
        # satpy's wavelength is a range with a unit.
        value = getattr(value, "central", value)
        items = value if isinstance(value, list | tuple) else np.ravel(value) if isinstance(value, np.ndarray) else [value]
        if hasattr(value, "to_wkt"):
            plain[name] = value.to_wkt()
        elif isinstance(value, str):
            plain[name] = value
        elif len(items) and all(isinstance(item, int | float | np.integer | np.floating) and np.isfinite(item) for item in items):
            plain[name] = [float(item) for item in items]
    return plain


def _coordinate(name: str, along: int | None, values: Any, attributes: Mapping[Hashable, Any]) -> dict[str, Any]:
    return {"name": name, "along": along, "values": np.asarray(values, float).tolist(), "attributes": _attributes(attributes)}


def _own_coordinates(image: xr.DataArray) -> list[dict[str, Any]]:
    """Its axes, and its scalars, among which is any grid mapping."""
    found = []
    for name, coordinate in image.coords.items():
        if not isinstance(name, str) or not NETCDF_NAME.fullmatch(name):
            continue
        if coordinate.ndim == 0:
            held = coordinate.item() if coordinate.dtype == object else None
            found.append(_coordinate(name, None, [0], {"crs_wkt": held} if hasattr(held, "to_wkt") else coordinate.attrs))
        elif coordinate.ndim == 1 and coordinate.dtype.kind in "iuf" and np.isfinite(coordinate.values).all():
            found.append(_coordinate(name, image.dims.index(coordinate.dims[0]), coordinate.values, coordinate.attrs))
    return found


def _axis_of_area(image: xr.DataArray, dimension: Hashable, centres: Any) -> Any:
    """Slicing a DataArray leaves its area as it was, so its own coordinates count if they are among the area's."""
    if dimension in image.coords and image[dimension].dtype.kind in "iuf" and len(centres) > 1:
        places = (image[dimension].values - centres[0]) / (centres[1] - centres[0])
        nearest = places.round()
        is_inside = nearest.min() >= 0 and nearest.max() < len(centres)
        if is_inside and np.abs(places - nearest).max() < ON_CENTRE and len(np.unique(nearest)) == len(nearest):
            return centres[nearest.astype(int)]
    if len(centres) != image.sizes[dimension]:
        raise ValueError(
            f"its area has {len(centres)} pixels along {dimension}, but it has {image.sizes[dimension]}; "
            "slice the area too, as Scene.crop and Scene.slice do"
        )
    return centres


def _coordinates_of_area(image: xr.DataArray, area: Any) -> list[dict[str, Any]]:
    along_y = 1 if image.dims == ("x", "y") else 0
    axes = [(along_y, "Y", area.projection_y_coords), (1 - along_y, "X", area.projection_x_coords)]
    return [_coordinate(AREA_MAPPING, None, [0], {"crs_wkt": area.crs})] + [
        _coordinate(str(image.dims[side]), side, _axis_of_area(image, image.dims[side], centres), {"axis": axis})
        for side, axis, centres in axes
    ]


def advice(image: Any) -> list[str]:
    """xarray leaves a grid mapping behind in the Dataset, unless it is told otherwise."""
    name = image.attrs.get("grid_mapping") if isinstance(image, xr.DataArray) and "area" not in image.attrs else None
    if not isinstance(name, str) or name in image.coords:
        return []
    return [f'its grid mapping {name} was left in its Dataset; pass the Dataset, or open the files with decode_coords="all"']


def _area_of(image: xr.DataArray) -> Any:
    """A scan in segments has an area for each, until they are joined."""
    area: Any = image.attrs.get("area")
    return area.squeeze() if hasattr(area, "defs") else area


def _planes_of_swath(image: xr.DataArray, swath: Any) -> dict[str, xr.DataArray]:
    planes = {name: xr.DataArray(np.asarray(values)) for name, values in zip(("lon", "lat"), swath.get_lonlats(), strict=True)}
    if image.dims == ("x", "y"):
        planes = {name: plane.T for name, plane in planes.items()}
    if planes["lat"].shape != image.shape:
        raise ValueError(f"its swath has the shape {planes['lat'].shape}, but it has {image.shape}; slice the swath too")
    return planes


def planes(image: xr.DataArray) -> dict[str, xr.DataArray]:
    """The coordinates that have a value for each pixel. Beside a projection they are not needed, and so not loaded."""
    area = _area_of(image)
    is_mapping = (name in coordinate.attrs for coordinate in image.coords.values() for name in MAPPING_ATTRIBUTES)
    if hasattr(area, "get_lonlats"):
        return {} if hasattr(area, "projection_x_coords") else _planes_of_swath(image, area)
    if any(is_mapping):
        return {}
    return {
        str(name): coordinate.transpose(*image.dims)
        for name, coordinate in image.coords.items()
        if coordinate.ndim == 2 and coordinate.dtype.kind in "iuf" and NETCDF_NAME.fullmatch(str(name))
    }


def description(image: xr.DataArray, planes: Mapping[str, xr.DataArray]) -> dict[str, Any]:
    """Of a DataArray with two dimensions."""
    area, attributes = _area_of(image), _attributes({**image.encoding, **image.attrs})
    if hasattr(area, "projection_x_coords"):
        coordinates = _coordinates_of_area(image, area)
        attributes |= {"grid_mapping": AREA_MAPPING, "coordinates": ""}
    else:
        is_swath = hasattr(area, "get_lonlats")
        coordinates = [] if is_swath else _own_coordinates(image)
        attributes["coordinates"] = "lat lon" if is_swath else " ".join(map(str, image.coords))
    names = [name if NETCDF_NAME.fullmatch(name) else f"side_{nth}" for nth, name in enumerate(map(str, image.dims))]
    described = [(name, _attributes(plane.attrs)) for name, plane in planes.items()]
    return {"dimensions": names, "attributes": attributes, "coordinates": coordinates, "planes": described}
