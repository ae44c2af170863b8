import subprocess

import nephoscope
import numpy as np
import pytest
import xarray as xr


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("NEPHOSCOPE_CACHE", "NEPHOSCOPE_CONFIG", "XDG_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / ".kept"))
    monkeypatch.setenv("MPLBACKEND", "agg")


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return nephoscope.sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="session")
def scans(sample):
    return sorted((sample / "infrared").iterdir())[:3]


def stack_of(folder):
    return xr.concat([next(iter(xr.load_dataset(file).values())) for file in sorted(folder.iterdir())], "time")


@pytest.fixture(scope="session")
def infrared(sample):
    return stack_of(sample / "infrared")


@pytest.fixture(scope="session")
def vapour(sample):
    return stack_of(sample / "vapour")


@pytest.fixture(scope="session")
def rain(sample):
    return stack_of(sample / "radar")


@pytest.fixture(scope="session")
def drifting():
    """Whole numbers from 0 to 100 that move 3 px right and 2 px up."""
    texture = np.random.default_rng(1).integers(0, 101, (120, 140))
    return np.stack([np.roll(texture, (-2 * time, 3 * time), (0, 1)) for time in range(3)])


def command(*words):
    done = subprocess.run(["nephoscope", *map(str, words)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


def exported(*words):
    """What `nephoscope track` writes as NetCDF."""
    command("track", *words, "--netcdf", "exported.nc")
    return xr.load_dataset("exported.nc").drop_vars("crs", errors="ignore")


def assert_same(found, expected, tolerance=0.0):
    found, expected = (result.drop_vars("crs", errors="ignore").reset_coords() for result in (found, expected))
    assert (expected.status == 0).sum() > 20
    xr.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)
