"""Compares what nephoscope reads from many small files with what the libraries that wrote them read back.

    run.py PROGRAM [--files N] [--seed N] [--keep FOLDER]

It fails if any value, mask, position or time is wrong, if a file is left unplaced without a word, if under 95 % are
placed, or if GDAL puts a NetCDF export in the wrong place.
"""

import argparse
import collections
import datetime
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import netCDF4
import numpy as np
import places
import pyproj
import rasterio
import writers

LEAST_PLACED = 0.95
# A hundredth of a pixel.
TOLERANCE_M = 20
PIXELS_COMPARED = 60
EXPORTS_COMPARED = 0.25


def metres_between(lon, lat, other_lon, other_lat):
    return np.max(pyproj.Geod(ellps="WGS84").inv(lon, lat, other_lon, other_lat)[2])


def judge(program, truth, rng):
    """Returns an outcome, and the reason for any but `right`."""
    height, width = truth.values.shape
    columns = np.append(rng.integers(width, size=PIXELS_COMPARED), [0, width - 1])
    rows = np.append(rng.integers(height, size=PIXELS_COMPARED), [0, height - 1])
    pixels = [f"--at={x},{y}" for x, y in zip(columns, rows)]
    done = subprocess.run(
        [program, "info", truth.path, *truth.flags, *pixels, "--json", "-"], capture_output=True, text=True, check=False
    )
    said = done.stderr.strip()
    if done.returncode:
        return "wrong" if "panicked" in said else "refused", said
    info = json.loads(done.stdout)
    found = {key: np.array([pixel[key] for pixel in info["pixels"]], float) for key in ("value", "lon", "lat")}
    if (info["height"], info["width"], info["valid"]) != (height, width, np.isfinite(truth.values).sum()):
        return "wrong", f"{info['valid']} valid pixels, not {np.isfinite(truth.values).sum()}"
    expected = np.append(truth.values[rows, columns], np.nanmean(truth.values))
    if not np.allclose(np.append(found["value"], info["mean"]), expected, rtol=1e-5, atol=1e-4, equal_nan=True):
        return "wrong", f"a mean of {info['mean']} for {expected[-1]}, or other values"
    start = info["start"] and datetime.datetime.fromisoformat(info["start"])
    if truth.time and (not start or abs((start - truth.time).total_seconds()) > 0.001):
        return "wrong", f"the time {start}, not {truth.time}"
    if np.isnan(found["lat"]).all():
        return ("unplaced", said) if said else ("wrong", "no position, and no warning")
    off = metres_between(found["lon"], found["lat"], truth.lon[rows, columns], truth.lat[rows, columns])
    if not off < TOLERANCE_M:
        return "wrong", f"{off:.0f} m off, as {info['projection']}. {said}"
    return "right", ""


def judge_export(program, truth):
    """GDAL must put the cells of an export where the export's own latitudes and longitudes say."""
    path = truth.path.with_suffix(".winds.nc")
    flags = ["--ignore-times", "--sbox=8", "--bbox=12", "--engine=cpu", "--netcdf", path, *truth.flags]
    subprocess.run([program, "track", truth.path, truth.path, *flags], capture_output=True, check=True)
    with netCDF4.Dataset(path) as file:
        lon, lat, contrast = (file[name][:].filled(0) for name in ("lon", "lat", "contrast"))
    with rasterio.open(f"netcdf:{path}:contrast") as file:
        if not file.crs:
            return "wrong", "GDAL finds no projection in the export"
        columns, rows = np.meshgrid(np.arange(file.width) + 0.5, np.arange(file.height) + 0.5)
        placed = places.degrees(file.crs.to_wkt(version="WKT2_2019"), *(file.transform * (columns, rows)))
        if not np.array_equal(file.read(1, masked=True).filled(0), contrast):
            lon, lat = lon[::-1], lat[::-1]
    off = metres_between(*placed, lon, lat)
    return ("right", "") if off < TOLERANCE_M else ("wrong", f"GDAL puts the export {off:.0f} m off")


def compare(program, folder, files, seed):
    outcomes = collections.Counter()
    for number in range(files):
        rng, writer = np.random.default_rng([seed, number]), writers.WRITERS[number % len(writers.WRITERS)]
        truth = writer(rng, folder / f"{number}")
        outcome, reason = judge(program, truth, rng)
        if outcome == "right" and truth.has_projection and rng.random() < EXPORTS_COMPARED:
            outcome, reason = judge_export(program, truth)
        outcomes[outcome] += 1
        if outcome != "right":
            print(f"{outcome}: {truth.path.name} by {writer.__name__}, {truth.about}\n    {reason}", flush=True)
    print(f"{files} files: {dict(outcomes)}")
    return outcomes["wrong"] == 0 and outcomes["right"] >= LEAST_PLACED * files


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("--files", type=int, default=800)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="write the files here, and leave them")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        sys.exit(not compare(arguments.program, folder, arguments.files, arguments.seed))


if __name__ == "__main__":
    main()
