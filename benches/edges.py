"""Counts the vectors that are ok on stripes and straight edges, along which no motion can be measured.

    python benches/edges.py [--binary PATH] [--seed 1] [--scenes 100] [--beside-cloud]

It needs NumPy, SciPy and Pillow. --beside-cloud gives a part of the frame to cloud that moves alike, and counts only
the vectors that are over 1 px wrong. Each scene is tracked as a pair and as a triplet, with default and precise.
"""

import argparse
import itertools
from collections.abc import Callable

import numpy as np
from marks import BOX, SIDE, TEXTURES, Array, Random, track
from scipy import ndimage

# From the distance across the edges, and their spacing.
Profile = Callable[[Array, float], Array]

PROFILES: dict[str, Profile] = {
    "bars": lambda across, spacing: 1.0 * (across % spacing > spacing / 2),
    "steps": lambda across, spacing: np.sin(np.floor(4 * across / spacing) ** 2) / 2 + 0.5,
    "lines": lambda across, spacing: 1.0 * (across % spacing < 2.5),
    "edge": lambda across, _: 1.0 * (across > 0),
    "waves": lambda across, spacing: np.sin(2 * np.pi * across / spacing) / 2 + 0.5,
}
MOST_OK = 0.01
TARGETS = (2 * SIDE // BOX - 1) ** 2


def scene(random: Random, profile: Profile, has_cloud: bool) -> tuple[list[Array], Array]:
    """The frames, and their motion. Half lie near an axis or a diagonal, where the stairs of an edge are longest."""
    near_axis = np.pi / 4 * random.integers(4) + random.normal(0, 0.05)
    angle, heading = random.choice([near_axis, random.uniform(0, np.pi)]), random.uniform(0, 2 * np.pi)
    motion = random.uniform(1.1, 8) * np.array([np.cos(heading), np.sin(heading)])
    spacing, blur, deviation = random.uniform(12, 70), random.choice([0, 0, 0.7]), random.choice([0, 1, 4])
    cloud, border = TEXTURES["fractal"](random), random.uniform(-0.25, 0.25) * SIDE

    def frame(time: int) -> Array:
        y, x = np.indices((SIDE, SIDE)) - SIDE / 2 - time * motion[::-1, None, None]
        values = ndimage.gaussian_filter(50 + 150 * profile(np.cos(angle) * x + np.sin(angle) * y, spacing), blur)
        if has_cloud:
            values = np.where(x < border, ndimage.map_coordinates(cloud, np.add([y, x], len(cloud) / 2)), values)
        return np.asarray(np.clip(values + deviation * random.standard_normal(x.shape), 0, 255))

    return [frame(time) for time in (-1, 0, 1)], motion


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/nephoscope")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scenes", type=int, default=100)
    parser.add_argument("--beside-cloud", action="store_true")
    parser.set_defaults(dither=False, jpeg=0, compression=[])
    arguments = parser.parse_args()
    random, shares = np.random.default_rng(arguments.seed), []
    for nth, (name, profile) in zip(range(arguments.scenes), itertools.cycle(PROFILES.items())):
        frames, motion = scene(random, profile, arguments.beside_cloud)
        for count, preset in itertools.product((2, 3), ("default", "precise")):
            vectors, _ = track(arguments, frames[-count:], preset, None)
            counted = [one for one in vectors.values() if not arguments.beside_cloud or np.hypot(*(one - motion)) > 1]
            shares.append(len(counted) / TARGETS)
            if shares[-1] > MOST_OK:
                print(f"scene {nth}, {name}, {count} frames, {preset}: {shares[-1]:.1%}")
    over = sum(share > MOST_OK for share in shares)
    print(f"{len(shares)} runs, {over} over {MOST_OK:.0%} of the targets; at worst {max(shares):.1%}")


if __name__ == "__main__":
    main()
