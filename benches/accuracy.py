"""Measures Nephoscope's error beside other trackers', on an ABI L1b infrared frame moved by known flows.

    python benches/accuracy.py ABI_FILE [--binary PATH] [--seeds 3]

It needs NumPy, SciPy, netCDF4, OpenCV and scikit-image. A rejected vector counts as an infinite error.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from typing import Any

import cv2
import netCDF4
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.registration import optical_flow_ilk

Array = NDArray[Any]
# From points (x, y) of the middle frame to their motion, both with the pair on the first axis.
Flow = Callable[[Array], Array]

BOX, STEP, REACH, MARGIN, NOISE_K, MAX_SIDE = 24, 12, 15, 56, 0.1, 1000
CHI_SQUARED_95 = 5.991


def brightness_temperature(path: str) -> Array:
    """The middle of the frame, with any missing pixel taking the value nearest to it."""
    with netCDF4.Dataset(path) as file:
        fk1, fk2, bc1, bc2 = (file[f"planck_{name}"][:].item() for name in ("fk1", "fk2", "bc1", "bc2"))
        top, left = (max(0, (side - MAX_SIDE) // 2) for side in file["Rad"].shape)
        radiance = np.ma.filled(file["Rad"][top : top + MAX_SIDE, left : left + MAX_SIDE].astype(float), -1)
    nearest = ndimage.distance_transform_edt(radiance <= 0, return_distances=False, return_indices=True)
    return np.asarray((fk2 / np.log1p(fk1 / radiance[tuple(nearest)]) - bc1) / bc2)


def flows(width: int, height: int, random: np.random.Generator) -> dict[str, Flow]:
    a, b, c, d = random.uniform(-1, 1, 4)

    def drift(at: Array) -> Array:
        return np.array([2 + a + at[0] / width, b - 1.5 + at[1] / height])

    def vortex(at: Array) -> Array:
        outward = at[0] - width / 2 - 30 * a + 1j * (at[1] - height / 2 - 30 * b)
        squared = abs(outward) ** 2 + 1e-9
        motion = 1j * outward * 627 * np.expm1(-squared / 2500) / squared + c + 1j * d
        return np.array([motion.real, motion.imag])

    def jet(at: Array) -> Array:
        off_axis = at[1] - height / 2 - 20 * np.sin(3 * a + 2 * np.pi * at[0] / width)
        return np.array([2 + 22 * np.exp(-(off_axis**2) / 8100), np.full_like(off_axis, b)])

    return {"drift": drift, "vortex": vortex, "jet": jet}


def moved(image: Array, flow: Flow, time: int, random: np.random.Generator) -> Array:
    pixels = source = np.indices(image.shape, dtype=float)[::-1]
    for _ in range(30 if time else 0):
        source = pixels - time * flow(source)
    frame = ndimage.map_coordinates(image, source[::-1], order=5, mode="mirror")
    return np.asarray(frame + random.normal(0, NOISE_K, image.shape), np.float32)


def sampled(field: Array, centres: Array) -> Array:
    return np.array([ndimage.map_coordinates(part, centres[::-1], order=1) for part in field])


def parabola(first: Array, second: Array, centres: Array) -> Array:
    found = np.full(centres.shape, np.nan)
    for number, (x, y) in enumerate((centres.T - (BOX - 1) / 2).astype(int)):
        target = first[y : y + BOX, x : x + BOX]
        searched = second[y - REACH : y + BOX + REACH, x - REACH : x + BOX + REACH]
        scores = cv2.matchTemplate(searched - target.mean(), target - target.mean(), cv2.TM_CCOEFF_NORMED)
        row, column = divmod(int(scores.argmax()), len(scores))
        if 0 < min(row, column) and max(row, column) < 2 * REACH:
            lines = scores[row, column - 1 : column + 2], scores[row - 1 : row + 2, column]
            offsets = [(after - before) / (4 * peak - 2 * before - 2 * after) for before, peak, after in lines]
            found[:, number] = np.add([column - REACH, row - REACH], offsets)
    return found


def dis(first: Array, second: Array, centres: Array) -> Array:
    method = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    method.setFinestScale(0)
    pair = [np.interp(frame, [first.min(), first.max()], [0, 255]).round().astype(np.uint8) for frame in (first, second)]
    return sampled(np.moveaxis(method.calc(pair[0], pair[1], np.empty(0)), 2, 0), centres)


def ilk(first: Array, second: Array, centres: Array) -> Array:
    pair = first / 100 - 2, second / 100 - 2
    flow = optical_flow_ilk(*pair, radius=BOX // 2, gaussian=True)  # type: ignore[no-untyped-call, unused-ignore]
    return sampled(flow[::-1], centres)


def nephoscope(binary: str, preset: str, frames: list[Array], centres: Array) -> tuple[Array, Array]:
    """Each target's motion, and its uncertainty."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/frames.npy", frames)
        command = [binary, "track", f"{folder}/frames.npy", f"--preset={preset}", "--json=-"]
        vectors = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["vectors"]
    accepted = {(v["x"], v["y"]): v | v.get("uncertainty", {}) for v in vectors if v["status"] == "ok"}
    names = ("dx", "dy", "sigma_x", "sigma_y", "correlation")
    table = np.array([[accepted.get((x, y), {}).get(name, np.nan) for x, y in centres.T] for name in names])
    return table[:2], table[2:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--binary", default="target/release/nephoscope")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    image = brightness_temperature(arguments.file)
    height, width = image.shape
    lines = [np.arange((BOX - 1) / 2, side - MARGIN, STEP) for side in (width, height)]
    centres = np.reshape(np.meshgrid(*(line[line >= MARGIN] for line in lines)), (2, -1))

    errors: dict[str, dict[str, list[float]]] = {}
    covered: dict[tuple[str, str], list[bool]] = {}
    for seed in range(1, arguments.seeds + 1):
        random = np.random.default_rng(seed)
        for kind, flow in flows(width, height, random).items():
            before, middle, after = frames = [moved(image, flow, time, random) for time in (-1, 0, 1)]
            peers = {"OpenCV correlation and a parabola": parabola, "scikit-image ILK": ilk, "OpenCV DIS": dis}
            found = {name: (peer(middle, after, centres) - peer(middle, before, centres)) / 2 for name, peer in peers.items()}
            for preset in ("default", "precise"):
                name = f"Nephoscope, {preset}"
                found[name], (sigma_x, sigma_y, rho) = nephoscope(arguments.binary, preset, frames, centres)
                x, y = (found[name] - flow(centres)) / [sigma_x, sigma_y]
                squared = (x * x - 2 * rho * x * y + y * y) / (1 - rho * rho)
                covered.setdefault((name, kind), []).extend(squared[np.isfinite(squared)] <= CHI_SQUARED_95)
            for name, motion in found.items():
                distances = np.nan_to_num(np.hypot(*(motion - flow(centres))), nan=np.inf)
                errors.setdefault(name, {}).setdefault(kind, []).extend(distances)

    print("| Median / 90th percentile, px; missing or over 1 px | Drift | Vortex | Jet |\n|---|---|---|---|")
    for name, by_kind in errors.items():
        spreads = [(*np.percentile(e, [50, 90], method="lower"), 100 * np.mean(np.greater(e, 1))) for e in by_kind.values()]
        print(f"| {name} | " + " | ".join("{:.3f} / {:.3f}; {:.1f} %".format(*spread) for spread in spreads) + " |")
    for (name, kind), inside in covered.items():
        print(f"{name}, {kind}: {100 * np.mean(inside):.0f} % inside the 95 % ellipse")


if __name__ == "__main__":
    main()
