"""The package gives the command line's numbers, however the frames come."""

import datetime
import json

import nephoscope
import numpy as np
import pytest
import xarray as xr
from conftest import assert_same, command, exported


@pytest.mark.filterwarnings("ignore:thin cloud is placed too low")
@pytest.mark.parametrize("preset", ["default", "precise", "winds"])
def test_files_and_dataarrays_give_the_netcdf_export(scans, infrared, preset):
    expected = exported(*scans, "--preset", preset, "--sbox", 20)
    for frames in (scans, map(str, scans), infrared[:3], list(infrared[[2, 0, 1]]), infrared[:3].chunk(time=1)):
        found = nephoscope.track(frames, preset=preset, sbox=20)
        assert_same(found, expected)
        assert found.u.attrs["units"] == "m s-1" and found.status.flag_meanings == expected.status.flag_meanings


def test_datasets_and_a_triplet_of_a_longer_sequence(sample, infrared):
    expected = exported(sample / "infrared", "--triplet", 2)
    assert_same(nephoscope.track(sample / "infrared", triplet=2), expected)
    assert_same(nephoscope.track(infrared.to_dataset().assign(other=infrared), variable="IR_108", triplet=2), expected)
    assert_same(nephoscope.track([xr.open_dataset(sample / f"infrared/{nth}.nc") for nth in (2, 3, 4)]), expected)


@pytest.mark.parametrize("kind", ["u1", "i1", ">u2", "i4", "u8", "f2", ">f4", "f8", np.longdouble])
def test_any_real_type_in_any_layout(drifting, kind):
    np.save("frames.npy", drifting.astype("f4"))
    expected, frames = exported("frames.npy"), drifting.astype(kind)
    assert expected.dx.median().round(1) == 3 and expected.dy.median().round(1) == -2
    wide = np.zeros((3, 240, 420), kind)
    wide[:, ::-2, ::3] = frames
    for laid_out in (frames, list(frames), np.asfortranarray(frames), wide[:, ::-2, ::3]):
        assert_same(nephoscope.track(laid_out), expected)


def test_masked_filled_and_packed_pixels_are_missing(drifting):
    is_missing = np.zeros(drifting.shape, bool)
    is_missing[:, 30:75, 40:90] = True
    expected = nephoscope.track(np.where(is_missing, np.nan, drifting))
    assert (expected.status == expected.status.flag_meanings.split().index("missing_data")).any()
    filled = np.where(is_missing, -1, drifting)
    packed = xr.DataArray(np.where(is_missing, -1, 2 * drifting), attrs={"_FillValue": -1, "scale_factor": 0.5})
    assert_same(nephoscope.track(np.ma.array(drifting, mask=is_missing)), expected)
    assert_same(nephoscope.track(filled, fill=-1), expected)
    assert_same(nephoscope.track(packed), expected)
    assert_same(nephoscope.track(drifting, mask=is_missing[0]), expected)
    assert filled.min() == -1


def test_settings_take_pythons_own_values(drifting):
    result = nephoscope.track(
        drifting, dt=datetime.timedelta(minutes=10), pixel_size=np.float32(4000), sbox=np.int64(16), region=(20, 20, 90, 80)
    )
    assert result.u.median().round() == 20 and result.x.min() > 20
    assert json.loads(nephoscope.track(drifting, min_score=None).settings)["min_score"] is None


def test_arrays_serve_as_water_vapour_cloud_mask_and_model(sample, scans, infrared, vapour):
    cloud = infrared[1] < 286
    cloud.astype("i1").to_netcdf("cloud.nc")
    named = ["--water-vapour", sample / "vapour", "--model", sample / "model.nc", "--cloud-mask", "cloud.nc"]
    expected = exported(*scans, "--preset", "winds", *named, "--bufr", "expected.bufr")
    model = xr.open_dataset(sample / "model.nc")
    found = nephoscope.track(infrared[:3], preset="winds", water_vapour=vapour, model=model, cloud_mask=cloud, bufr="found.bufr")
    assert_same(found, expected)
    assert (found.height_method == found.height_method.flag_meanings.split().index("intercept")).any()
    assert open("found.bufr", "rb").read(4) == b"BUFR"
    with pytest.raises(ValueError, match="no water-vapour image is of the same scan as frame 1"):
        nephoscope.track(infrared[:3], water_vapour=vapour[1:])
    with pytest.raises(ValueError, match="another grid"):
        nephoscope.track(infrared[:3], mask=cloud[::-1])


def test_a_scene_is_tracked_again_with_other_settings_and_masks(infrared):
    scene, tracker = nephoscope.Scene(infrared, triplet=1), nephoscope.Tracker()
    left, right = infrared.lon < -127, infrared.lon > -123
    masks = [{}, *({"mask": side.broadcast_like(infrared[0]).transpose("lat", "lon")} for side in (left, right))]
    for settings in [*masks, {"sbox": 32}]:
        assert_same(tracker.track(scene, **settings), nephoscope.Tracker().track(infrared[:3], **settings))


def test_the_gpu_engine_agrees(infrared):
    on_gpu, on_cpu = (nephoscope.track(infrared[:3], engine=engine) for engine in ("gpu", "cpu"))
    assert on_gpu.engine != on_cpu.engine
    assert abs(on_gpu.forward_score - on_cpu.forward_score).max() < 1e-3


def test_validation_is_an_attribute(infrared):
    nephoscope.track(infrared[:3], csv="own.csv", only_ok=True)
    validation = json.loads(nephoscope.track(infrared[:3], reference="own.csv").validation)
    assert validation["count"] > 100 and validation["mean_vector_difference"] < 0.01


def test_the_field_and_the_motion_are_the_commands(scans, infrared):
    command("track", *scans, "--field", "field.nc", "--region", "40,30,200,220")
    expected = xr.load_dataset("field.nc").drop_vars("crs")
    xr.testing.assert_equal(nephoscope.field(scans, region=(40, 30, 200, 220)).drop_vars("crs"), expected)
    found = nephoscope.field(infrared[:3], region=(40, 30, 200, 220))
    np.testing.assert_array_equal(found.to_dataarray(), expected.to_dataarray())
    assert (found.dx * infrared[1]).shape == (320, 320)
    motion = nephoscope.motion(infrared[:3], region=(40, 30, 200, 220))
    assert motion.shape == (2, 320, 320) and np.isfinite(motion).all() and expected.dx.isnull().any()
    for plane, name in zip(motion, ["dx", "dy"], strict=True):
        np.testing.assert_allclose(np.where(expected[name].isnull(), np.nan, plane), expected[name], atol=1e-5)


def test_a_nowcast_is_the_commands_on_the_frames_own_coordinates(sample, rain):
    command("nowcast", sample / "radar", "--steps", 2, "--netcdf", "nowcast.nc")
    expected, found = xr.load_dataset("nowcast.nc").rain, nephoscope.nowcast(rain, 2)
    np.testing.assert_array_equal(found, expected)
    np.testing.assert_array_equal(found.time, expected.time)
    assert (found.name, found.units, found.dims) == ("rain", "mm h-1", rain.dims) and found.lat.equals(rain.lat)
    found.to_netcdf("saved.nc")
    with pytest.raises(ValueError, match="a frame is missing just before frame 5"):
        nephoscope.nowcast(rain[[0, 1, 2, 3, 5]])


def test_a_plot_shows_the_accepted_vectors_with_north_up(infrared):
    for frames, is_first_row_on_top in [(infrared[:3], True), (infrared[:3, ::-1], False)]:
        result = nephoscope.track(frames)
        axes = nephoscope.plot(result, frames[1], across=100)
        (arrows,) = axes.collections
        assert len(arrows.U) == (result.status == 0).sum() and axes.yaxis_inverted() == is_first_row_on_top
        assert np.median(arrows.V) == result.dy.where(result.status == 0).median()
        axes.figure.savefig("winds.png")
        (key,) = axes.artists
        assert key.text.get_window_extent().y1 < axes.figure.bbox.y1
        axes = nephoscope.plot(nephoscope.field(frames))
        (arrows,) = axes.collections
        assert 100 < len(arrows.U) < 2000 and 300 < arrows.X.max() < 320 and axes.yaxis_inverted() == is_first_row_on_top
        assert arrows.colorbar.ax.get_ylabel() == "speed, m s-1"
