"""Times whole processes, from files of float frames to JSON: one track on each engine, and a batch.

    python benches/files.py [--binary PATH] [--cpu-only] [--large]

It needs NumPy and OpenCV. --large also tracks frames with ten times the pixels, and compares time and memory.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import peers

RUNS = 5
# Two batches differ by this many triplets, so that opening the device drops out.
SHORT_BATCH, LONG_BATCH = 12, 52
LARGER = 10
WRITERS = 8
MEMORY = Path("/dev/shm")


@dataclass
class Run:
    seconds: float
    peak_megabytes: float


def run(*command: str | Path) -> Run:
    started = time.perf_counter()
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {command}")
    return Run(time.perf_counter() - started, usage.ru_maxrss / 1024)


def header(result: Path) -> Any:
    with result.open() as file:
        return json.loads(file.read(1 << 16).partition('"vectors": [')[0] + '"vectors": []}')


def folder_of(frames: list[peers.Image], path: Path) -> Path:
    path.mkdir()
    peers.save(frames, str(path))
    return path


def write_frames(folder: Path, with_large: bool) -> tuple[list[Path], list[Path]]:
    """The folders of the triplets, and of the sequences."""
    frames = peers.make_frames()
    triplets = [folder_of(frames, folder / "usual")]
    if with_large:
        more = round(peers.SIDE * math.sqrt(LARGER)) - peers.SIDE
        triplets.append(folder_of([np.pad(frame, (0, more), "wrap") for frame in frames], folder / "large"))
    moving = [np.roll(frames[1], (-2 * nth, 3 * nth), (0, 1)) for nth in range(LONG_BATCH)]
    sequences = [folder_of(moving[:count], folder / str(count)) for count in (SHORT_BATCH, LONG_BATCH)]
    os.sync()
    return triplets, sequences


def track(binary: str, triplet: Path, preset: str, engine: str) -> None:
    result, runs, timings = triplet.with_suffix(".json"), [], []
    for _ in range(RUNS + 1):
        runs.append(run(binary, "track", triplet, "--preset", preset, "--engine", engine, "--json", result))
        timings.append(header(result)["timings"])
    seconds = statistics.median(one.seconds for one in runs[1:])
    prepare, upload = (statistics.median(one[name] for one in timings[1:]) for name in ("prepare_ms", "upload_ms"))
    print(
        f"track {triplet.name}, {preset}, {engine} ({header(result)['engine']}): {seconds:.3f} s, "
        f"{runs[-1].peak_megabytes:.0f} MB; preparing {prepare:.1f} ms, uploading {upload:.1f} ms",
        flush=True,
    )


def disk_ms(result: Path) -> float:
    """What the disk alone takes for each such file, when it is given several at once and has to keep them."""
    contents = result.read_bytes()

    def write(nth: int) -> None:
        with (Path(folder) / str(nth)).open("wb", buffering=0) as file:
            file.write(contents)
            os.fsync(file.fileno())

    with tempfile.TemporaryDirectory(dir=result.parent) as folder, ThreadPoolExecutor(WRITERS) as pool:
        started = time.perf_counter()
        list(pool.map(write, range(LONG_BATCH)))
        return 1e3 * (time.perf_counter() - started) / LONG_BATCH


def batch(binary: str, sequences: list[Path], preset: str, folder: Path) -> None:
    def once(sequence: Path) -> Run:
        with tempfile.TemporaryDirectory(dir=folder) as out:
            return run(binary, "batch", sequence, "--preset", preset, "--out", out)

    pairs = [[once(sequence) for sequence in sequences] for _ in range(3)]
    each_ms = [1e3 * (long.seconds - short.seconds) / (LONG_BATCH - SHORT_BATCH) for short, long in pairs]
    peaks = " and ".join(f"{one.peak_megabytes:.0f}" for one in pairs[-1])
    times = ", ".join(f"{ms:.1f}" for ms in each_ms)
    print(f"batch into {folder}, {preset}: {times} ms a triplet; peaks of {peaks} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/nephoscope")
    parser.add_argument("--cpu-only", action="store_true")
    parser.add_argument("--large", action="store_true")
    arguments = parser.parse_args()
    engines = ["cpu"] if arguments.cpu_only else ["gpu", "cpu", "auto"]
    with tempfile.TemporaryDirectory() as name:
        # In another process, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            triplets, sequences = pool.submit(write_frames, Path(name), arguments.large).result()
        for preset in ("default", "precise"):
            for triplet in triplets:
                for engine in engines:
                    track(arguments.binary, triplet, preset, engine)
            if not arguments.cpu_only:
                for folder in filter(Path.is_dir, (Path(name), MEMORY)):
                    batch(arguments.binary, sequences, preset, folder)
                print(f"the disk alone: {disk_ms(triplets[0].with_suffix('.json')):.1f} ms a result", flush=True)


if __name__ == "__main__":
    main()
