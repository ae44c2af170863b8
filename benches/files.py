"""Times whole processes, from files of float frames to JSON: one track on each engine, and a batch.

    python benches/files.py [--binary PATH] [--cpu-only] [--large]

It needs NumPy and OpenCV. --large also tracks frames with ten times the pixels, and compares time and memory.
"""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import peers

RUNS = 5
# Two batches differ by this many triplets, so that opening the device drops out.
SHORT_BATCH, LONG_BATCH = 12, 52
LARGER = 10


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


def batch(binary: str, sequences: list[Path], preset: str) -> None:
    def once(sequence: Path) -> Run:
        out = sequence.with_suffix(".results")
        taken = run(binary, "batch", sequence, "--preset", preset, "--out", out)
        shutil.rmtree(out)
        return taken

    pairs = [[once(sequence) for sequence in sequences] for _ in range(3)]
    each_ms = [1e3 * (long.seconds - short.seconds) / (LONG_BATCH - SHORT_BATCH) for short, long in pairs]
    peaks = " and ".join(f"{one.peak_megabytes:.0f}" for one in pairs[-1])
    times = ", ".join(f"{ms:.1f}" for ms in each_ms)
    print(f"batch, {preset}: {times} ms a triplet; peaks of {peaks} MB", flush=True)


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
                batch(arguments.binary, sequences, preset)


if __name__ == "__main__":
    main()
