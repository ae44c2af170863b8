"""Times the Python package on simulated 2748 px frames: a call beside the Rust one, and Dask with one worker and with two.

    python benches/package.py [--bench PATH]

It needs the package, installed with `dask`, and OpenCV.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import nephoscope
import numpy as np
import xarray as xr
from dask.distributed import Client
from field import Array, triplet

WARM_UPS, RUNS, TRIPLETS = 2, 15, 32


def calls(frames: list[Array], command: list[str]) -> None:
    print("| Preset | Rust, ms | Python, ms | Ratio |\n|---|---|---|---|")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as rust:
        assert rust.stdin and rust.stdout
        for preset in ("default", "precise"):
            times = []
            for _ in range(WARM_UPS + RUNS):
                print(preset, file=rust.stdin, flush=True)
                theirs = json.loads(rust.stdout.readline())
                started = time.perf_counter()
                winds = nephoscope.track(frames, preset=preset)
                times.append([theirs["ms"], 1e3 * (time.perf_counter() - started)])
                assert (winds.status == 0).sum() == theirs["accepted"] > 0
            in_rust, in_python = np.median(times[WARM_UPS:], axis=0)
            print(f"| `{preset}` | {in_rust:.0f} | {in_python:.0f} | {in_python / in_rust:.2f} |", flush=True)
    print(f"\nEngine: {winds.engine}\n")


def workers(frames: list[Array], folder: Path) -> None:
    files = [folder / f"frame-{nth:03}.nc" for nth in range(TRIPLETS + 2)]
    for nth, file in enumerate(files):
        moved = np.roll(frames[1], (2 * nth, 3 * nth), axis=(0, 1))
        when = np.datetime64("2025-01-01T00:00", "ns") + np.timedelta64(10 * nth, "m")
        xr.DataArray(moved, dims=("y", "x"), coords={"time": when}, name="cloud").to_netcdf(file)
    print("| Workers, of one thread | Seconds a triplet |\n|---|---|")
    for count in (1, 2):
        with Client(n_workers=count, threads_per_worker=1, dashboard_address=None) as client:
            started = time.perf_counter()
            results = nephoscope.batch(files, folder / f"winds-{count}.zarr", client=client, pixel_size=4000)
            seconds = time.perf_counter() - started
            assert results.sizes["time"] == TRIPLETS and abs(float(results.dx.mean()) - 3) < 0.1
        print(f"| {count} | {seconds / TRIPLETS:.2f} |", flush=True)
    size = sum(file.stat().st_size for file in (folder / "winds-1.zarr").rglob("*"))
    print(f"\nZarr: {size / TRIPLETS / 1e6:.1f} MB a triplet")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bench", help="the built benchmark `call`, in place of cargo bench")
    arguments, frames = parser.parse_args(), triplet()
    command = [arguments.bench] if arguments.bench else ["cargo", "bench", "--quiet", "--bench", "call", "--"]
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/frames.npy", frames)
        calls(frames, [*command, f"{folder}/frames.npy"])
        workers(frames, Path(folder))


if __name__ == "__main__":
    main()
