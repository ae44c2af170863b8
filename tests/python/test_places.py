"""Times and projections come from DataArrays as their own libraries mean them."""

import datetime
import os
from pathlib import Path

import nephoscope
import numpy as np
import pyproj
import pytest
import rioxarray
import satpy
import xarray as xr
from conftest import assert_same, command, exported
from pyresample import create_area_def
from pyresample.geometry import SwathDefinition

START = datetime.datetime(2024, 7, 1, 12)
GEOSTATIONARY = "+proj=geos +lon_0=-75 +h=35786023 +ellps=GRS80 +sweep=x"


def with_area(frames, projection=GEOSTATIONARY, corner=(1e6, 2e6), pixel=2000.0):
    height, width = frames[0].shape
    extent = (*corner, corner[0] + pixel * width, corner[1] + pixel * height)
    area = create_area_def("test", projection, shape=(height, width), area_extent=extent)
    times = [START + datetime.timedelta(minutes=10 * nth) for nth in range(len(frames))]
    return [
        xr.DataArray(frame, dims=("y", "x"), attrs={"area": area, "start_time": time, "name": "C13"}).chunk()
        for frame, time in zip(frames, times, strict=True)
    ]


def assert_placed(result, crs, x, y):
    """Against pyproj, for frames that move (3, -2) px in 10 minutes along axes `x` and `y`."""
    to_degrees = pyproj.Transformer.from_crs(crs, pyproj.CRS(crs).geodetic_crs, always_xy=True)
    ok = result.stack(target=("y", "x")).where(lambda it: it.status == 0, drop=True)
    assert ok.sizes["target"] > 20

    def place(dx, dy):
        return to_degrees.transform(x[0] + (ok.x.values + dx) * (x[1] - x[0]), y[0] + (ok.y.values + dy) * (y[1] - y[0]))

    np.testing.assert_allclose([ok.lon, ok.lat], place(0, 0), atol=2e-4)
    azimuth, _, metres = pyproj.Geod(ellps="WGS84").inv(*place(-3, 2), *place(3, -2))
    np.testing.assert_allclose(ok.u, metres * np.sin(np.radians(azimuth)) / 1200, atol=0.4)
    np.testing.assert_allclose(ok.v, metres * np.cos(np.radians(azimuth)) / 1200, atol=0.4)


@pytest.mark.parametrize(
    ("projection", "corner", "pixel"),
    [(GEOSTATIONARY, (1e6, 2e6), 2000), ("EPSG:3413", (-2e6, -1e6), 2000), ("EPSG:4326", (10, 40), 0.02)],
)
def test_satpys_area(drifting, projection, corner, pixel):
    frames = with_area(drifting, projection, corner, pixel)
    area = frames[0].area
    result = nephoscope.track(frames[::-1])
    assert result.time == np.datetime64("2024-07-01T12:10")
    assert_placed(result, area.crs, area.projection_x_coords, area.projection_y_coords)


def test_an_area_that_a_slice_has_outdated_is_not_believed(drifting):
    frames = with_area(drifting)
    x, y = frames[0].area.get_proj_vectors()
    with pytest.raises(ValueError, match="frame 1: its area has 120 pixels along y, but it has 100"):
        nephoscope.track([frame[20:] for frame in frames])
    assert_placed(nephoscope.track([frame.assign_coords(x=x, y=y)[20:, 9:] for frame in frames]), GEOSTATIONARY, x[9:], y[20:])


def test_a_swath_and_coordinates_for_each_pixel(drifting):
    frames = with_area(drifting)
    area = frames[0].area
    lon, lat = area.get_lonlats()
    swaths = [frame.assign_attrs(area=SwathDefinition(lon, lat)) for frame in frames]
    assert_placed(nephoscope.track(swaths), area.crs, *area.get_proj_vectors())
    with pytest.raises(ValueError, match="slice the swath too"):
        nephoscope.track([frame[20:] for frame in swaths])

    coordinates = {"latitude": (("x", "y"), lat.T), "longitude": (("y", "x"), lon)}
    bare = [xr.DataArray(frame, coordinates, ("y", "x")) for frame in drifting]
    assert_placed(nephoscope.track(bare, dt=600), area.crs, *area.get_proj_vectors())


@pytest.mark.parametrize("upwards", [1, -1])
def test_rioxarrays_crs(drifting, upwards):
    x, y = 4e5 + 1000.0 * np.arange(140), 5e6 + upwards * 1000.0 * np.arange(120)
    for nth, frame in enumerate(drifting):
        xr.DataArray(frame.astype("i2"), {"y": y, "x": x}).rio.write_crs(32632).rio.to_raster(f"{nth}.tif")
    frames = [rioxarray.open_rasterio(f"{nth}.tif") for nth in range(3)]
    assert_placed(nephoscope.track(frames, dt=600), 32632, x, y)
    assert_placed(nephoscope.track([frame[:, 7:, 11:] for frame in frames], dt=600), 32632, x[11:], y[7:])


def test_a_cf_grid_mapping_in_kilometres_with_another_calendar(drifting):
    x, y, crs = 2.0 * np.arange(140), -2.0 * np.arange(120), pyproj.CRS("+proj=laea +lat_0=52 +lon_0=10 +ellps=GRS80")
    mapping = {name: value for name, value in crs.to_cf().items() if name != "crs_wkt"}
    times = xr.date_range("2024-07-01", periods=3, freq="10min", calendar="noleap", use_cftime=True)
    dataset = xr.Dataset(
        {"image": (("time", "y", "x"), drifting, {"grid_mapping": "laea"}), "laea": ((), 0, mapping)},
        {"time": times, "x": ("x", x, {"units": "km"}), "y": ("y", y, {"units": "km"})},
    )
    for frames in (dataset, dataset.set_coords("laea").image, dataset.transpose("y", "x", "time")):
        assert_placed(nephoscope.track(frames), crs, 1000 * x, 1000 * y)
    with pytest.warns(nephoscope.NephoscopeWarning, match="its grid mapping laea") as caught:
        assert "lat" not in nephoscope.track(dataset.image).coords
    assert any("decode_coords" in str(warning.message) for warning in caught)


def test_a_datasets_time_may_be_a_variable(drifting):
    times = np.datetime64("2024-07-01T12:00", "ns") + np.timedelta64(10, "m") * np.arange(3)
    frames = [xr.Dataset({"rain": (("y", "x"), frame), "valid_time": time}) for frame, time in zip(drifting, times)]
    assert nephoscope.track(frames[::-1], pixel_size=1000).u.median() == pytest.approx(5, abs=0.05)


def test_rioxarray_puts_results_where_the_frames_are(drifting):
    x, y = 4e5 + 1000.0 * np.arange(140), 5e6 - 1000.0 * np.arange(120)
    for nth, frame in enumerate(drifting):
        xr.DataArray(frame.astype("i2"), {"y": y, "x": x}).rio.write_crs(32632).rio.to_raster(f"{nth}.tif")
    files = [f"{nth}.tif" for nth in range(3)]
    frames = [rioxarray.open_rasterio(file) for file in files]
    command("track", *files, "--field", "field.nc", "--heatmap", "score.nc")
    nephoscope.field(with_area(drifting, "EPSG:32632", (399_500, 4_880_500), 1000)).to_netcdf("of_satpy.nc")
    saved = [xr.load_dataset(name, decode_coords="all") for name in ("field.nc", "score.nc", "of_satpy.nc")]
    for result in [nephoscope.field(frames, dt=600), nephoscope.field(files, dt=600), *saved]:
        image = next(iter(result.values()))
        assert image.rio.bounds() == pytest.approx(frames[0].rio.bounds(), abs=1e-3) and image.rio.crs.to_epsg() == 32632
    winds = nephoscope.track(frames, dt=600)
    corner = winds.u.drop_vars(["x", "y"]).rio.transform() * (0.5, 0.5)
    assert corner == pytest.approx((x[0] + 1000 * float(winds.x[0]), y[0] - 1000 * float(winds.y[0])), abs=1e-3)


def test_stored_any_way_round_the_winds_are_the_same(infrared):
    frames = infrared[:3, :312, :312]
    expected = nephoscope.track(frames, only_ok=True)
    for turned in (frames[:, ::-1], frames[:, :, ::-1], frames.transpose("lon", "time", "lat")):
        found = nephoscope.track(turned, only_ok=True)
        assert abs(found.u.mean() - expected.u.mean()) < 0.3 and abs(found.v.mean() - expected.v.mean()) < 0.3


if DATA := os.environ.get("NEPHOSCOPE_DATA"):

    @pytest.mark.filterwarnings("ignore::nephoscope.NephoscopeWarning")
    def test_real_goes_files_through_satpy_give_the_commands_winds():
        files = sorted((Path(DATA) / "goes17-meso-c07-pair").iterdir())
        scans = [satpy.Scene(filenames=[file], reader="abi_l1b") for file in files]
        for scan in scans:
            scan.load(["C07"])
        found, expected = nephoscope.track([scan["C07"] for scan in scans]), exported(*files)
        assert (found.status == expected.status).mean() > 0.995
        both = (found.status == 0) & (expected.status == 0)
        assert_same(*(result[["status", "u", "v"]].where(both).drop_vars("time") for result in (found, expected)), 0.02)
