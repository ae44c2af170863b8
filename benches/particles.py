"""Measures the `piv` preset's error and peak locking beside OpenPIV's multipass, on simulated particle pairs.

    python benches/particles.py [--binary PATH] [--seeds 2] [FLAG...]

It needs NumPy and OpenPIV. Each method is judged where its own convention puts a vector: Nephoscope's at the particles'
first place, and OpenPIV's halfway along their move. A vector that is rejected or replaced counts as lost.
"""

import argparse
import contextlib
import io
import json
import subprocess
import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from openpiv import filters, smoothn, validation, windef
from openpiv.settings import PIVSettings

Array = NDArray[Any]
# From first places (x, y) to moves, both with the pair on the first axis.
Flow = Callable[[Array], Array]

SIDE, MARGIN, PARTICLES_A_PIXEL, STAMP = 384, 40, 0.04, 4


def drift(at: Array) -> Array:
    return np.array([2 + 2 * at[1] / SIDE, -3 + 2 * at[0] / SIDE])


def vortex(at: Array) -> Array:
    outward = at[0] - SIDE / 2 + 1j * (at[1] - SIDE / 2)
    squared = abs(outward) ** 2 + 1e-9
    move = -1j * outward * 600 * np.expm1(-squared / 3600) / squared
    return np.array([move.real, move.imag])


def shear(at: Array) -> Array:
    return np.array([1 + 5 * np.sin(2 * np.pi * at[1] / 192), np.full_like(at[1], 0.3)])


# Each case is a flow, the particles' diameter in pixels, the share lost between the frames, and noise in counts.
CASES: dict[str, tuple[Flow, float, float, float]] = {
    "Drift": (drift, 2.5, 0.0, 2.0),
    "Drift, 1.6 px particles": (drift, 1.6, 0.0, 2.0),
    "Vortex": (vortex, 2.5, 0.05, 4.0),
    "Shear": (shear, 2.5, 0.05, 4.0),
    "Weak correlation": (vortex, 2.5, 0.35, 15.0),
}


def picture(places: Array, brightness: Array, diameter: float, noise: float, random: np.random.Generator) -> Array:
    image = np.zeros((SIDE, SIDE))
    for offset in np.ndindex(2 * STAMP + 1, 2 * STAMP + 1):
        pixels = np.round(places).astype(int) + np.array(offset)[:, None] - STAMP
        inside = ((pixels >= 0) & (pixels < SIDE)).all(0)
        light = brightness * np.exp(-8 * ((pixels - places) ** 2).sum(0) / diameter**2)
        np.add.at(image, (pixels[1, inside], pixels[0, inside]), light[inside])
    return np.asarray(np.clip(image + 10 + random.normal(0, noise, image.shape), 0, 255).round(), np.float32)


def pair(case: tuple[Flow, float, float, float], seed: int) -> list[Array]:
    (flow, diameter, lost, noise), random = case, np.random.default_rng(seed)
    count = int(PARTICLES_A_PIXEL * (SIDE + 40) ** 2)
    places, others = random.uniform(-20, SIDE + 20, (2, 2, count))
    brightness = random.uniform(60, 200, count)
    moved = np.where(random.random(count) < lost, others, places + flow(places))
    return [picture(at, brightness, diameter, noise, random) for at in (places, moved)]


def openpiv(frames: list[Array], windows: tuple[int, ...], is_smoothed: bool) -> tuple[Array, Array]:
    settings = PIVSettings()
    settings.windowsizes, settings.overlap = windows, tuple(window // 2 for window in windows)
    settings.num_iterations, settings.smoothn = len(windows), is_smoothed
    with contextlib.redirect_stdout(io.StringIO()):
        x, y, u, v, ratios = windef.first_pass(frames[0], frames[1], settings)
        u, v = (np.ma.masked_array(part, np.zeros(part.shape, bool)) for part in (u, v))
        u, v = filters.replace_outliers(u, v, validation.typical_validation(u, v, ratios, settings))
        for nth in range(1, len(windows)):
            x, y, u, v, _, flags = windef.multipass_img_deform(frames[0], frames[1], nth, x, y, u, v, settings)
            if is_smoothed and nth + 1 < len(windows):
                u, v = (np.ma.masked_array(smoothn.smoothn(part, s=settings.smoothn_p)[0]) for part in (u, v))
    moves = np.where(flags.ravel(), np.nan, [np.ma.filled(part, np.nan).ravel() for part in (u, v)])
    # Its centres are at half the window, which is half a pixel past the middle of the window's pixels.
    return np.array([x.ravel(), y.ravel()]) - 0.5 - np.nan_to_num(moves) / 2, moves


def nephoscope(frames: list[Array], binary: str, flags: list[str]) -> tuple[Array, Array]:
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/frames.npy", frames)
        command = [binary, "track", f"{folder}/frames.npy", "--preset=piv", "--json=-", *flags]
        vectors = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["vectors"]
    moves = [[v["dx"], v["dy"]] if v["status"] == "ok" else [np.nan, np.nan] for v in vectors]
    return np.array([[v["x"], v["y"]] for v in vectors]).T, np.array(moves).T


def judged(flow: Flow, found: list[tuple[Array, Array]]) -> str:
    places, moves = (np.concatenate(part, axis=1) for part in zip(*found))
    inside = ((places > MARGIN) & (places < SIDE - MARGIN)).all(0)
    truth, errors = flow(places)[:, inside], (moves - flow(places))[:, inside]
    kept = np.hypot(*errors) < 1
    truth, errors = truth[:, kept], errors[:, kept]
    # A pull towards whole pixels is an error that goes as the sine of the true move's fraction.
    locking = 2 * np.mean(errors * np.sin(2 * np.pi * truth)) if flow is drift else None
    figures = f"{np.sqrt(np.mean(np.sum(errors**2, 0))):.3f}; {100 * (1 - kept.mean()):.1f} %"
    return figures if locking is None else f"{figures}; {abs(locking):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/nephoscope")
    parser.add_argument("--seeds", type=int, default=2)
    arguments, flags = parser.parse_known_args()
    methods: dict[str, Callable[[list[Array]], tuple[Array, Array]]] = {
        "OpenPIV, 64, 32, 32": lambda frames: openpiv(frames, (64, 32, 32), False),
        "OpenPIV, 64, 32, 32, 32, smoothed": lambda frames: openpiv(frames, (64, 32, 32, 32), True),
        "OpenPIV, 64, 32, 16, smoothed": lambda frames: openpiv(frames, (64, 32, 16), True),
        "Nephoscope, `piv`": lambda frames: nephoscope(frames, arguments.binary, flags),
    }
    pairs = {name: [pair(case, seed) for seed in range(arguments.seeds)] for name, case in CASES.items()}
    print("| RMS error, px; lost or over 1 px; peak locking, px | " + " | ".join(CASES) + " |\n|---" + "|---" * len(CASES) + "|")
    for title, method in methods.items():
        cells = [judged(CASES[name][0], [method(frames) for frames in pairs[name]]) for name in CASES]
        print(f"| {title} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
