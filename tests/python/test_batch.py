"""A sequence on a Dask cluster gives what `nephoscope batch` gives."""

import os
import shutil
import signal
from pathlib import Path

import distributed
import nephoscope
import numpy as np
import pytest
import xarray as xr
from conftest import command


@pytest.fixture(scope="module")
def client():
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, dashboard_address=None) as cluster:
        with distributed.Client(cluster, set_as_default=False) as client:
            yield client


def assert_as_the_command(found, *words):
    command("batch", *words, "--out", "expected", "--formats", "netcdf")
    files = sorted(Path("expected").iterdir())
    assert found.sizes["time"] == len(files) and not found.failed.any()
    for nth, file in enumerate(files):
        expected, own = xr.load_dataset(file).drop_vars("crs", errors="ignore"), found.isel(time=nth).compute(scheduler="sync")
        assert (expected.status == 0).any()
        for name in set(expected.variables):
            np.testing.assert_array_equal(own[name], expected[name].fillna(-1) if own[name].dtype == "i1" else expected[name])


class KillOnce(distributed.WorkerPlugin):
    """Kills the first worker that starts a run after it has finished one."""

    def __init__(self, marker):
        self.marker, self.has_finished = marker, False

    def transition(self, key, start, finish, **_):
        if str(key).startswith("write_run"):
            self.has_finished |= (start, finish) == ("executing", "memory")
            if finish == "executing" and self.has_finished:
                try:
                    self.marker.touch(exist_ok=False)
                except FileExistsError:
                    return
                distributed.utils.IOLoop.current().call_later(0.05, os.kill, os.getpid(), signal.SIGKILL)


def test_files_with_a_worker_killed_midway(sample, client, tmp_path):
    before = set(client.run(os.getpid).values())
    client.register_plugin(KillOnce(tmp_path / "killed"), name="kill")
    found = nephoscope.batch(sample / "radar", "found.zarr", client=client, run=1, preset="radar")
    client.wait_for_workers(2, timeout=60)
    client.unregister_worker_plugin("kill")
    assert (tmp_path / "killed").exists() and len(before - set(client.run(os.getpid).values())) == 1
    assert_as_the_command(found, sample / "radar", "--preset", "radar")
    assert not list(tmp_path.glob("*.part"))


def test_a_chunked_dataarray_to_netcdf(sample, infrared, client):
    found = nephoscope.batch(infrared.chunk(time=2), "found.nc", client=client, run=2, preset="precise")
    assert_as_the_command(found, sample / "infrared", "--preset", "precise")


def test_pairs_share_the_whole_sequences_background(sample, client):
    found = nephoscope.batch(sample / "particles", "found.zarr", client=client, run=1, pairs=True, filter="background")
    assert_as_the_command(found, sample / "particles", "--pairs", "--filter", "background")


def test_two_layers_lie_on_the_grid_of_boxes(infrared, vapour):
    found = nephoscope.batch(infrared, "found.zarr", preset="winds", water_vapour=vapour).isel(time=2).compute()
    expected = nephoscope.track(infrared[2:], preset="winds", water_vapour=vapour)
    for layer in (1, 2):
        own, rows = found.sel(layer=layer), expected.where(expected.layer == layer, drop=True)
        assert (rows.status == 0).sum() > 20 and abs(own.wind_x - own.x).max() <= 12
        np.testing.assert_array_equal(own.pressure.values[own.status >= 0], rows.pressure)


def test_a_gap_and_a_bad_frame_cost_only_their_own_triplets(sample):
    shutil.copytree(sample / "radar", "radar", ignore=shutil.ignore_patterns("5.nc"))
    Path("radar/9.nc").write_bytes(b"CDF\x01")
    with pytest.warns(nephoscope.NephoscopeWarning) as caught:
        found = nephoscope.batch("radar", "found.zarr", preset="radar")
    said = "\n".join(str(warning.message) for warning in caught)
    assert "around 4.nc spans a gap" in said and "failed: the triplet around 8.nc" in said
    assert dict(zip(found.frame.values, found.failed.values, strict=True)) == {"2.nc": 0, "3.nc": 0, "7.nc": 0, "8.nc": 1}
    assert (found.status[-1] == -1).all()
    with pytest.raises(FileExistsError):
        nephoscope.batch("radar", "found.zarr")


def test_a_damaged_frame_leaves_the_times_whole(sample, rain):
    shutil.copytree(sample / "radar", "radar")
    Path("radar/5.nc").write_bytes(b"CDF\x01")
    with pytest.warns(nephoscope.NephoscopeWarning):
        found = nephoscope.batch("radar", "found.zarr")
    assert list(found.failed.values) == [0, 0, 1, 1, 1, 0, 0]
    np.testing.assert_array_equal(found.time, rain.time[1:-1])
