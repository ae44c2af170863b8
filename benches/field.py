"""Times the dense field of a simulated 2748 px triplet beside OpenCV's DIS on both legs, and gives each one's error.

    python benches/field.py [--engines gpu,cpu] [--bench PATH]

It needs NumPy and OpenCV. The frames are already in each method's memory, and each ends with an array on the host.
Nephoscope fills one that the caller has made. DIS is given the frames as 8 bits a pixel.
"""

import argparse
import json
import subprocess
import tempfile
import time
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SIDE, NOISE, RUNS = 2748, 0.02, 5


def motion_at(x: Array, y: Array) -> Array:
    return np.stack([3 + 6 * np.sin(y / 170), 4 * np.cos(x / 230)], axis=-1)


def triplet() -> list[Array]:
    random = np.random.default_rng(1)
    cloud = np.zeros((SIDE, SIDE), np.float32)
    for grain in (2, 4, 8, 16, 32, 64):
        coarse = random.standard_normal((SIDE // grain,) * 2, np.float32)
        cloud += (grain / 2) ** 0.8 * cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    y, x = np.indices(cloud.shape, dtype=np.float32)
    frames = []
    for when in (-1, 0, 1):
        source = np.dstack([x, y])
        for _ in range(4):
            source = np.dstack([x, y]) - when * motion_at(source[..., 0], source[..., 1])
        frame = cv2.remap(cloud, source[..., 0].copy(), source[..., 1].copy(), cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REFLECT)
        frames.append(frame + NOISE * random.standard_normal(frame.shape, np.float32))
    return frames


def report(name: str, ms: float, remark: str, places: Array, found: Array) -> None:
    errors = np.hypot(*(found - motion_at(places % SIDE, places // SIDE)).T)
    print(f"| {name} | {ms:.1f} | {remark} | {np.median(errors):.3f} |", flush=True)


def dis(frames: list[Array]) -> None:
    before, middle, after = (
        np.interp(frame, [frames[1].min(), frames[1].max()], [0, 255]).round().astype(np.uint8) for frame in frames
    )
    method, times = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM), []
    for _ in range(RUNS):
        started = time.perf_counter()
        forward, backward = (method.calc(middle, other, np.empty(0)) for other in (after, before))
        times.append(1e3 * (time.perf_counter() - started))
    places = np.arange(0, SIDE * SIDE, 997)
    found = (forward - backward).reshape(-1, 2)[places] / 2
    report("OpenCV DIS, medium, both legs", float(np.median(times)), f"{cv2.getNumThreads()} threads", places, found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engines", default="gpu,cpu")
    parser.add_argument("--bench", help="the built benchmark, in place of cargo bench")
    arguments, frames = parser.parse_args(), triplet()
    command = [arguments.bench] if arguments.bench else ["cargo", "bench", "--quiet", "--bench", "field", "--"]
    print("| Method | ms | Remarks | Median error, px |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/frames.npy", frames)
        for engine in arguments.engines.split(","):
            runs = 4 * RUNS if engine == "gpu" else RUNS
            done = subprocess.run([*command, f"{folder}/frames.npy", engine, str(runs)], stdout=subprocess.PIPE, check=True)
            figures = json.loads(done.stdout)
            places, found = (np.array(part) for part in zip(*figures["sample"]))
            report(f"Nephoscope, {engine}", figures["ms"], figures["parts"], places, found)
    dis(frames)


if __name__ == "__main__":
    main()
