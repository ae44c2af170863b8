"""Checks `profile` and `--bufr` against ecCodes. Usage: run.py PROGRAM

With NEPHOSCOPE_DATA set, every file in its `models` folder is checked too.
"""

import datetime
import json
import os
import pathlib
import subprocess
import sys
import tempfile

import eccodes
import netCDF4
import numpy as np
import pyproj

GRAVITY = 9.80665
NAMES = {"t": ("temperature", 1), "gh": ("height", 1), "z": ("height", 1 / GRAVITY), "u": ("u", 1), "v": ("v", 1)}
POINTS = 12
FIRST = ["latitudeOfFirstGridPointInDegrees", "longitudeOfFirstGridPointInDegrees"]
LAST = ["latitudeOfLastGridPointInDegrees", "longitudeOfLastGridPointInDegrees"]
STEPS = {"iDirectionIncrementInDegrees": 2.0, "jDirectionIncrementInDegrees": 2.0}


def run(*words):
    return subprocess.run([sys.argv[1], *map(str, words)], capture_output=True, text=True, check=False)


def answer(*words):
    done = run(*words, "--json", "-")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def messages(path, reader):
    with open(path, "rb") as file:
        while (message := reader(file)) is not None:
            yield message
            eccodes.codes_release(message)


def compare(path, place, time, expected):
    """`expected` holds values by pressure and name."""
    column = answer("profile", path, f"--at={place[0]},{place[1]}", "--time", time)
    found = {(level["pressure"], name): value for level in column["levels"] for name, value in level.items()}
    for key, value in expected.items():
        assert abs(found[key] - value) < (0.05 if key[1] == "height" else 0.01), (path, place, key, found[key], value)
    return len(expected)


def turned(expected, definition, lat, lon):
    """From along a map's axes to east and north."""
    angle = np.radians(pyproj.Proj(definition).get_factors(lon, lat).meridian_convergence)
    for hpa in {hpa for hpa, name in expected if name == "u"}:
        wind = (expected[hpa, "u"] + 1j * expected[hpa, "v"]) * np.exp(-1j * angle)
        expected[hpa, "u"], expected[hpa, "v"] = wind.real, wind.imag


def check_grib(path):
    eccodes.codes_grib_multi_support_on()
    fields = {}
    for message in messages(path, eccodes.codes_grib_new_from_file):
        if not fields:
            if eccodes.codes_get(message, "edition") == 1:
                assert "GRIB1" in run("profile", path, "--at", "0,0").stderr
                return 0
            lats, lons = (eccodes.codes_get_array(message, key) for key in ("latitudes", "longitudes"))
            time = "{validityDate}T{validityTime:04}".format_map(
                {key: eccodes.codes_get(message, key) for key in ("validityDate", "validityTime")}
            )
            is_on_map = (
                eccodes.codes_get(message, "resolutionAndComponentFlags") & 8
                and eccodes.codes_get(message, "gridType") != "regular_ll"
            )
            definition = eccodes.codes_get(message, "projString") if is_on_map else None
        name, factor = NAMES[eccodes.codes_get(message, "shortName")]
        fields[eccodes.codes_get(message, "level"), name] = eccodes.codes_get_values(message) * factor
    count = 0
    for point in [0, len(lats) - 1, *np.random.default_rng(1).integers(len(lats), size=POINTS)]:
        expected = {key: values[point] for key, values in fields.items()}
        if definition:
            turned(expected, definition, lats[point], lons[point])
        count += compare(path, (lats[point], lons[point]), time, expected)
    return count


def check_netcdf(path):
    """Halfway between two times and among four points, by the NetCDF library."""
    count, random = 0, np.random.default_rng(1)
    with netCDF4.Dataset(path) as file:
        times, levels, lats, lons = (file[name] for name in file["t"].dimensions)
        for _ in range(POINTS):
            t, y, x = (slice(first := random.integers(len(axis) - 1), first + 2) for axis in (times, lats, lons))
            time = netCDF4.num2date(times[t].mean(), times.units).isoformat()
            columns = {NAMES[name][0]: file[name][t, :, y, x].mean((0, 2, 3), dtype="f8") * NAMES[name][1] for name in "tzuv"}
            expected = {(hpa, name): values[n] for name, values in columns.items() for n, hpa in enumerate(levels[:])}
            count += compare(path, (lats[y].mean(), lons[x].mean()), time, expected)
    return count


def write_grib(path, grid, count, time=(20240701, 1200)):
    random = np.random.default_rng(2)
    with open(path, "wb") as file:
        for hpa in (1000, 850, 700, 500, 300, 200):
            for name, usual in (("t", 288.15 * (hpa / 1013.25) ** 0.19), ("u", 10), ("v", -5)):
                message = eccodes.codes_grib_new_from_samples("regular_ll_pl_grib2")
                for key, value in {**grid, "shortName": name, "level": hpa, "dataDate": time[0], "dataTime": time[1]}.items():
                    eccodes.codes_set(message, key, value)
                eccodes.codes_set_values(message, usual + random.uniform(-0.5, 0.5, count))
                eccodes.codes_write(message, file)
                eccodes.codes_release(message)
    return path


def written_grids(folder):
    across_greenwich = {"Ni": 30, "Nj": 20, "jScansPositively": 1, **dict(zip(FIRST + LAST, (-18.0, 310.0, 20.0, 8.0))), **STEPS}
    on_map = {
        "shapeOfTheEarth": 6,
        "Nx": 30,
        "Ny": 20,
        "Dx": 50_000_000,
        "Dy": 50_000_000,
        "jScansPositively": 1,
        "resolutionAndComponentFlags": 56,
    }
    lambert = {
        "LoVInDegrees": 140.0,
        "LaDInDegrees": -30.0,
        "Latin1InDegrees": -30.0,
        "Latin2InDegrees": -60.0,
        "projectionCentreFlag": 128,
    }
    polar = {"orientationOfTheGridInDegrees": 255.0, "LaDInDegrees": 60.0, "projectionCentreFlag": 0}
    grids = {
        "degrees": across_greenwich,
        "lambert": {"gridType": "lambert", **on_map, **lambert, **dict(zip(FIRST, (-45.0, 110.0)))},
        "polar": {"gridType": "polar_stereographic", **on_map, **polar, **dict(zip(FIRST, (50.0, 200.0)))},
    }
    return [write_grib(folder / f"{name}.grib2", grid, 600) for name, grid in grids.items()]


def check_bufr(folder, flags):
    """Every value of every wind, to the precision of its element."""
    result = answer("track", "--engine", "cpu", "--bufr", folder / "winds.bufr", *flags)
    layers = [
        wind for layer in (0, 1) for first in result["vectors"] for wind in [[first, first.get("second_layer")][layer]] if wind
    ]
    winds = [wind for wind in layers if wind["status"] == "ok" and wind.get("pressure")]
    methods = {"window": 1, "water_vapour": 2, "intercept": 3, "inversion": 16}
    time = datetime.datetime.fromisoformat(result["inputs"][-2]["time"])
    elements = {
        "#1#latitude": ("lat", 1, 2e-5),
        "#1#longitude": ("lon", 1, 2e-5),
        "#1#pressure": ("pressure", 100, 5.01),
        "#1#windDirection": ("direction", 1, 0.501),
        "#1#windSpeed": ("speed", 1, 0.051),
        "#1#u": ("u", 1, 0.051),
        "#1#v": ("v", 1, 0.051),
        "#1#airTemperature": ("temperature", 1, 0.051),
        "#1#satelliteZenithAngle": ("zenith", 1, 0.0051),
        "#2#u": ("model_u", 1, 0.051),
        "#2#v": ("model_v", 1, 0.051),
        "#1#percentConfidence": ("qi_with_forecast", 100, 0.501),
        "#2#percentConfidence": ("qi", 100, 0.501),
        "#3#percentConfidence": ("qi", 100, 0.501),
        "#5#pressure": ("pressure_error", 100, 5.01),
        "#1#cloudAmountInSegment": ("cloud_amount", 100, 0.501),
        "#1#extendedHeightAssignmentMethod": ("height_method", 1, 0),
    }
    done = 0
    for message in messages(folder / "winds.bufr", eccodes.codes_bufr_new_from_file):
        eccodes.codes_set(message, "unpack", 1)
        assert eccodes.codes_get(message, "unexpandedDescriptors") == 310077
        for part in ("year", "month", "day", "hour", "minute", "second"):
            assert eccodes.codes_get(message, f"#1#{part}") == getattr(time, part)
        some = winds[done : done + eccodes.codes_get(message, "numberOfSubsets")]
        for key, (field, factor, tolerance) in elements.items():
            found = np.broadcast_to(eccodes.codes_get_double_array(message, key), len(some))
            for value, wind in zip(found, some):
                expected = methods.get(wind.get(field), wind.get(field))
                if expected is None:
                    assert value == eccodes.CODES_MISSING_DOUBLE, (key, value)
                else:
                    apart = abs(value - expected * factor)
                    assert min(apart, abs(apart - 360) if field == "direction" else apart) <= tolerance, (key, value, expected)
        done += eccodes.codes_get(message, "numberOfSubsets")
    assert done == len(winds) > 100
    return done


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        models = written_grids(folder)
        corners = dict(zip(FIRST + LAST, (18.0, 210.0, -20.0, 268.0)))
        pacific = write_grib(folder / "pacific.grib2", {"Ni": 30, "Nj": 20, **corners, **STEPS}, 600)
        layered = [
            "--scene",
            "layers",
            "--scene-size",
            300,
            "--preset",
            "winds",
            "--model",
            pacific,
            "--max-forecast-difference",
            "off",
        ]
        for flags in (layered, ["--scene", "cyclone"]):
            print(f"BUFR of {flags[1]}: {check_bufr(folder, flags)} winds agree")
        if data := os.environ.get("NEPHOSCOPE_DATA"):
            models += sorted(pathlib.Path(data, "models").iterdir())
        for path in models:
            count = (check_netcdf if path.suffix == ".nc" else check_grib)(path)
            print(f"{path.name}: {count} values agree" if count else f"{path.name}: refused as GRIB1")


if __name__ == "__main__":
    main()
