"""Times Nephoscope beside the fastest searches that a user could write instead, on the same frames in one run.

    python benches/peers.py [--binary PATH] [--geometries 24/54/12,...] [--cpu-only]

It needs NumPy and OpenCV, and for the GPU rows CuPy and PyTorch. The peers search mirrored borders and find
only the best whole-pixel peak; Nephoscope also handles missing pixels and finds the runner-up.
"""

import argparse
import json
import multiprocessing
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.float32]
# The best score and the number of its offset, by leg, row and column.
Peaks = tuple[NDArray[Any], NDArray[Any]]

SIDE = 2748
GEOMETRIES = "24/54/12,24/54/11,24/54/13,23/53/11,19/49/9,19/55/19,64/128/32,96/192/48"
# Of the padded search boxes that are transformed at once. It is past what the GPU needs to be busy.
MAX_FFT_PIXELS = 1 << 30
# A peer that is this slow is timed once.
SLOW_MS = 200


def make_frames() -> list[Image]:
    """Cold cloud over sea with 0.05 K of texture, moving 3 px right and 2 px up."""
    random = np.random.default_rng(7)

    def texture(octaves: range, gain: float) -> Image:
        total = np.zeros((SIDE + 8, SIDE + 8), np.float32)
        for octave in octaves:
            coarse = random.standard_normal((SIDE // 2**octave + 4,) * 2).astype(np.float32)
            total += gain**octave * cv2.resize(coarse, total.shape, interpolation=cv2.INTER_CUBIC)
        return np.asarray(total / total.std(), np.float32)

    still = 298 + 0.05 * texture(range(3), 1.0) - 45 * texture(range(1, 10), 1.42).clip(0, 2.2)
    views = [still[4 + 2 * t :, 4 - 3 * t :][:SIDE, :SIDE] for t in (-1, 0, 1)]
    return [(view + 0.01 * random.standard_normal(view.shape)).astype(np.float32) for view in views]


@dataclass
class Workload:
    frames: list[Image]
    sbox: int
    bbox: int
    step: int

    def __post_init__(self) -> None:
        self.reach = (self.bbox - self.sbox) // 2
        self.span = 2 * self.reach + 1
        self.searched = self.sbox + 2 * self.reach
        self.count = (SIDE - self.sbox) // self.step + 1
        self.middle = self.frames[1]
        self.others = np.stack([np.pad(frame, self.reach, mode="reflect") for frame in self.frames[::2]])

    def __str__(self) -> str:
        return f"{self.sbox}/{self.bbox}/{self.step}"

    def scores(self) -> int:
        return 2 * self.count**2 * self.span**2

    def boxes(self, leg: int, row: int, column: int) -> tuple[Image, Image]:
        y, x = row * self.step, column * self.step
        target = self.middle[y : y + self.sbox, x : x + self.sbox]
        return target, self.others[leg, y : y + self.searched, x : x + self.searched]

    def judge(self, peaks: Peaks) -> str:
        """Checks a hundred targets in float64."""
        worst, wrong = 0.0, 0
        for leg, row, column in np.random.default_rng(1).integers(0, [2, self.count, self.count], (100, 3)):
            target, searched = (box.astype(np.float64) for box in self.boxes(leg, row, column))
            candidates = np.lib.stride_tricks.sliding_window_view(searched, target.shape).reshape(-1, target.size)
            centred, wanted = candidates - candidates.mean(1, keepdims=True), target.ravel() - target.mean()
            scores = centred @ wanted / np.linalg.norm(centred, axis=1) / np.linalg.norm(wanted)
            worst = max(worst, abs(float(peaks[0][leg, row, column]) - scores.max()))
            wrong += int(scores[int(peaks[1][leg, row, column])] < scores.max() - 1e-3)
        return f"worst score error {worst:.0e}, {wrong} wrong peaks in 100"


def median_ms(run: Callable[[], object], samples: int) -> float:
    times: list[float] = []
    while len(times) <= samples and not (len(times) > 1 and times[-1] > SLOW_MS and samples > 3):
        started = time.perf_counter()
        run()
        times.append(1e3 * (time.perf_counter() - started))
    return statistics.median(times[1:])


def forum_in_cuda(work: Workload) -> tuple[float, Peaks]:
    import cupy

    sizes = {"SBOX": work.sbox, "SPAN": work.span, "STEP": work.step, "SIDE": SIDE, "PADDED": work.others.shape[1]}
    source = Path(__file__).with_name("forum.cu").read_text()
    kernel = cupy.RawKernel(source, "search", options=tuple(f"-D{name}={size}" for name, size in sizes.items()))
    shape = (2, work.count, work.count)
    buffers = (cupy.asarray(work.middle), cupy.asarray(work.others), cupy.empty(shape, "f4"), cupy.empty(shape, "i4"))

    def run(lanes: int) -> None:
        kernel(shape[::-1], (lanes,), buffers)
        cupy.cuda.Device().synchronize()

    fastest = min(median_ms(lambda lanes=lanes: run(lanes), 7) for lanes in (64, 128, 256))  # type: ignore[misc]
    return fastest, (buffers[2].get(), buffers[3].get())


def batched_fft(work: Workload) -> tuple[float, Peaks]:
    import torch
    from torch.nn.functional import avg_pool2d

    middle, others = torch.from_numpy(work.middle).cuda(), torch.from_numpy(work.others).cuda()
    found: list[Any] = []

    def tiles(image: Any, side: int) -> Any:
        return image.unfold(-2, side, work.step).unfold(-2, side, work.step)

    def box_mean(image: Any) -> Any:
        return avg_pool2d(avg_pool2d(image, (1, work.sbox), 1), (work.sbox, 1), 1)

    def peaks_of(targets: Any, searched: Any, inverse_norms: Any, length: int) -> Any:
        targets = targets - targets.mean((-2, -1), keepdim=True)
        targets /= torch.linalg.vector_norm(targets, dim=(-2, -1), keepdim=True)
        spectra = torch.fft.rfft2(searched - searched.mean((-2, -1), keepdim=True), (length, length))
        spectra *= torch.fft.rfft2(targets, (length, length)).conj()
        covariances = torch.fft.irfft2(spectra, (length, length))[..., : work.span, : work.span]
        return (covariances * inverse_norms).flatten(-2).max(-1)

    def run(length: int) -> None:
        # Float32 cannot hold the variance of the sea.
        exact = others.double()
        inverse_norms = ((box_mean(exact * exact) - box_mean(exact) ** 2).rsqrt() / work.sbox).float()
        rows = max(1, MAX_FFT_PIXELS // (2 * work.count * length**2))
        whole = tiles(middle, work.sbox), tiles(others, work.searched), tiles(inverse_norms, work.span)
        bands = zip(*(part.split(rows, -4) for part in whole), strict=True)
        found[:] = [peaks_of(targets, searched, norms, length) for targets, searched, norms in bands]
        torch.cuda.synchronize()

    lengths = {work.searched, cv2.getOptimalDFTSize(work.searched), 1 << (work.searched - 1).bit_length()}
    fastest = min(median_ms(lambda length=length: run(length), 7) for length in lengths)  # type: ignore[misc]
    scores, offsets = (torch.cat(bands, 1).cpu().numpy() for bands in zip(*found, strict=True))
    return fastest, (scores, offsets)


# Forked workers inherit it, so no frame is copied.
shared_work: Workload


def opencv_row(row: int) -> NDArray[np.float64]:
    found = np.empty((2, 2, shared_work.count))
    for column in range(shared_work.count):
        for leg in (0, 1):
            target, searched = shared_work.boxes(leg, row, column)
            _, score, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(searched, target, cv2.TM_CCOEFF_NORMED))
            found[:, leg, column] = score, y * shared_work.span + x
    return found


def opencv(work: Workload) -> tuple[float, Peaks]:
    global shared_work
    shared_work = work
    rows: list[NDArray[np.float64]] = []
    cv2.setNumThreads(1)
    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:

        def run() -> None:
            rows[:] = pool.map(opencv_row, range(work.count), 1)

        ms = median_ms(run, 3)
    scores, offsets = np.stack(rows, 2)
    return ms, (scores, offsets)


def nephoscope(binary: str, folder: str, work: Workload, schedule: str) -> tuple[float, str]:
    sizes = [f"--sbox={work.sbox}", f"--bbox={work.bbox}", f"--step={work.step}"]
    command = [binary, "bench", folder, *sizes, f"--schedule={schedule}", "--json=-"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    row, machine = report["schedules"][0], (report["adapter"] or {"name": report["cpu"]})["name"]
    if report["share_of_scene"] < 1:
        raise SystemExit(f"{machine} is too slow to time the whole scene; try --cpu-only")
    return row["median_ms"], f"worst score error {row['worst_score_error']:.0e}, verified, {machine}"


def save(frames: list[Image], folder: str) -> None:
    for number, frame in enumerate(frames):
        np.save(f"{folder}/{number:03}.npy", frame)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/nephoscope")
    parser.add_argument("--geometries", default=GEOMETRIES, help="sbox/bbox/step; every peer runs the first")
    parser.add_argument("--cpu-only", action="store_true")
    arguments = parser.parse_args()
    frames = make_frames()
    with tempfile.TemporaryDirectory() as folder:
        save(frames, folder)
        for number, geometry in enumerate(arguments.geometries.split(",")):
            work = Workload(frames, *map(int, geometry.split("/")))
            contests = [("cpu", [opencv])] if number == 0 else []
            if not arguments.cpu_only:
                contests.append(("auto", [batched_fft, forum_in_cuda] if number == 0 else [batched_fft]))
            for schedule, peers in contests:
                ours, about = nephoscope(arguments.binary, folder, work, schedule)
                print(
                    f"{geometry:10}{'nephoscope ' + schedule:16}{ours:9.2f} ms{1e9 * ours / work.scores():6.1f} ps  {about}",
                    flush=True,
                )
                for peer in peers:
                    ms, peaks = peer(work)
                    print(f"{geometry:10}{peer.__name__:16}{ms:9.2f} ms{ms / ours:6.1f}x    {work.judge(peaks)}", flush=True)


if __name__ == "__main__":
    main()
