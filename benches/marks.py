"""Counts wrong vectors and lost yield under drawn marks, against the same frames without them.

    python benches/marks.py [--binary PATH] [--seeds 13] [--widths 1,2,3] [--inks 255,255,0] [--jpeg QUALITY | --dither]
                            [--textures PICTURE... | --frames A B C] [--ground] [--true-mask] [--flaws [KIND...]]
                            [--blocks SIDE...] [--compression QUALITY...] [--speeds LEAST MOST]

It needs NumPy, SciPy and Pillow. --textures moves real pictures in place of the simulated ones. --frames names three
real ones with their own motion, whose vectors without marks then stand for the truth. Where over 1 % are wrong without
marks, that share is not counted against them. --ground puts still land and sea under broken cloud, where a calm is right too.
--dither saves colour GIFs of 216 colours. --true-mask gives the marks as a mask, to show what finding all would do.
--flaws spoils rows and pixels, or adds panels, dotted lines, captions, colour bars and watermarks, in place of the drawings.
--blocks makes the scene of blocks, as enlarging it does. A quarter of the drawings are made of them too.
--compression draws nothing, and compares JPEGs of those qualities with the same frames as PNGs.
"""

import argparse
import io
import itertools
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from flaws import FLAWS, with_flaw
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

Array = NDArray[Any]
Random = np.random.Generator
# Motion by the column and row of a target.
Vectors = dict[tuple[float, float], Array]

SIDE, RIM, BOX = 384, 48, 24
SHAPES = ("grid", "rings", "coast")
STYLES = ("hard", "smoothed", "translucent", "inverted")
MOST_WRONG, LEAST_YIELD = 0.02, 2 / 3
SUBPIXELS = 4


def noise(random: Random, grain: float | tuple[float, float]) -> Array:
    smooth = ndimage.gaussian_filter(random.standard_normal((SIDE + 2 * RIM,) * 2), grain, mode="wrap")
    return np.asarray(smooth / smooth.std())


def fractal(random: Random, gain: float) -> Array:
    total = np.sum([gain**octave * noise(random, 0.7 * 2**octave) for octave in range(6)], axis=0)
    return np.asarray(total / total.std())


def streaks(random: Random) -> Array:
    turned = ndimage.rotate(noise(random, (1.5, 7)), random.uniform(0, 180), reshape=False, mode="reflect")
    return np.asarray(120 + 30 * turned)


def anvils(random: Random) -> Array:
    cover = np.clip(0.5 + 0.8 * noise(random, 30), 0, 1)
    return np.asarray(40 + 170 * cover + (12 - 7 * cover) * (0.5 * fractal(random, 1.3) + 0.8 * noise(random, 2.5)))


TEXTURES: dict[str, Callable[[Random], Array]] = {
    "smooth": lambda random: 120 + 30 * noise(random, 4),
    "grainy": lambda random: 120 + 30 * noise(random, 2),
    "rough": lambda random: 110 + 32 * noise(random, 0.7),
    "fractal": lambda random: 120 + 35 * fractal(random, 1.4),
    "cells": lambda random: 60 + 130 / (1 + np.exp(1.2 - 3 * noise(random, 2))),
    "cloud": lambda random: 50 + 4 * noise(random, 1.2) + 70 * np.clip(fractal(random, 1.5) + 0.6, 0, 2.4),
    "streaks": streaks,
    "anvils": anvils,
}


@dataclass
class Sky:
    frames: list[Array]
    # By row and column. None if it is unknown.
    motion: Array | None
    # By row and column, whether a box there sees still ground.
    shows_ground: Array | None = None


def cuts_of(path: str) -> Callable[[Random], Array]:
    side, picture = SIDE + 2 * RIM, np.asarray(Image.open(path).convert("L"), float)
    whole = np.pad(picture, [(0, max(0, side - own) + RIM) for own in picture.shape], "reflect")

    def cut(random: Random) -> Array:
        top, left = (random.integers(own - side) for own in whole.shape)
        return np.asarray(whole[top : top + side, left : left + side])

    return cut


def land_and_sea(random: Random) -> Array:
    is_land = ndimage.gaussian_filter(1.0 * (fractal(random, 2.2) > -0.5), 0.7)
    relief = random.uniform(4, 14) * fractal(random, random.uniform(0.8, 1.5))
    return np.asarray(30 + is_land * (random.uniform(20, 60) + relief))[:SIDE, :SIDE]


def simulated(random: Random, texture: Callable[[Random], Array], has_ground: bool, speeds: list[float]) -> Sky:
    """It moves between two speeds, in pixels a frame. Half are sheared too, and change as they go."""
    is_unsteady = random.random() < 0.5
    shear, change = random.uniform(0.5, 1.5) * is_unsteady, random.uniform(0.05, 0.2) * is_unsteady
    speed, heading, phase = random.uniform(speeds[0], speeds[1]), *random.uniform(0, 2 * np.pi, 2)
    y, x = np.indices((SIDE, SIDE))
    dx = speed * np.cos(heading) + shear * np.sin(y / 60 + phase)
    dy = speed * np.sin(heading) + shear * np.cos(x / 70 + phase)
    now, later, deviation = texture(random), texture(random), random.uniform(0.3, 1.5)
    ground = land_and_sea(random) if has_ground else None
    thickness = np.clip(0.5 + 1.5 * fractal(random, 2.5), 0, 1) if has_ground else None

    def frame(time: int) -> Array:
        places = [y + RIM - time * dy, x + RIM - time * dx]
        moved = ndimage.map_coordinates(now + time * change * (later - later.mean()), places)
        if ground is not None:
            moved = ground + ndimage.map_coordinates(thickness, places, order=1) * (moved - ground)
        return np.asarray(np.clip(moved + deviation * random.standard_normal(x.shape), 0, 255))

    shows_ground = None if thickness is None else ndimage.minimum_filter(thickness, BOX)[RIM:, RIM:] < 0.7
    return Sky([frame(time) for time in (-1, 0, 1)], np.dstack([dx, dy]), shows_ground)


def cover_of(random: Random, shape: str, width: int, side: int) -> Array:
    """The share of each pixel that a drawing hides."""
    fine, thickness = side * SUBPIXELS, width * SUBPIXELS
    spacing = SUBPIXELS * random.uniform(max(32, 14 * width), 90)
    pen = ImageDraw.Draw(picture := Image.new("L", (fine, fine)))
    if shape == "grid":
        slant = fine * random.choice([0, 0, random.uniform(-0.3, 0.3)])
        for at in np.arange(random.uniform(-4, -3) * spacing, 1.5 * fine, spacing):
            pen.line([at, 0, at + slant, fine], 255, thickness)
            pen.line([0, at, fine, at - slant], 255, thickness)
    elif shape == "rings":
        centre = fine * random.uniform(0.3, 0.7, 2)
        for radius in np.arange(spacing, fine, spacing):
            pen.ellipse([*(centre - radius), *(centre + radius)], outline=255, width=thickness)
    else:
        for _ in range(5):
            headings = random.uniform(0, 2 * np.pi) + random.normal(0, 0.18, 200).cumsum() + random.normal(0, 0.5, 200)
            steps = 3 * SUBPIXELS * np.column_stack([np.cos(headings), np.sin(headings)])
            pen.line((random.uniform(0, fine, 2) + steps.cumsum(0)).ravel().tolist(), 255, thickness, "curve")
        for label in 2 * ("GOES-19 12:00 UTC", "Lisbon", "40 N", "Band 13"):
            left, top = random.uniform(0, 0.9 * fine, 2)
            pen.text((left, top), label, 255, ImageFont.load_default(SUBPIXELS * int(random.integers(11, 18))))
    return np.asarray(np.asarray(picture).reshape(side, SUBPIXELS, side, SUBPIXELS).mean((1, 3)) / 255)


def drawn_on(random: Random, frames: list[Array], cover: Array, style: str, inks: list[int]) -> list[Array]:
    if style in ("hard", "inverted") or (style == "translucent" and random.random() < 0.5):
        cover = cover.round()
    ink, opacity = random.choice(inks), random.uniform(0.4, 0.7) if style == "translucent" else 1
    return [frame + opacity * cover * ((255 - frame if style == "inverted" else ink) - frame) for frame in frames]


def in_blocks(frames: list[Array], side: float) -> list[Array]:
    def coarsened(frame: Image.Image) -> Array:
        small = frame.resize((round(frame.width / side), round(frame.height / side)), Image.Resampling.BOX)
        return np.asarray(small.resize(frame.size, Image.Resampling.NEAREST), float)

    return [coarsened(Image.fromarray(frame.astype(np.float32))) for frame in frames]


def compressed(frames: list[Array], quality: int) -> list[Array]:
    def saved_and_opened(frame: Array) -> Array:
        Image.fromarray(frame.round().astype(np.uint8)).save(file := io.BytesIO(), "jpeg", quality=quality)
        return np.asarray(Image.open(file), float)

    return [saved_and_opened(frame) for frame in frames]


def save(arguments: argparse.Namespace, frame: Array, path: Path) -> None:
    grey = frame.round().astype(np.uint8)
    if arguments.dither:
        coloured = Image.fromarray(np.dstack([grey, (frame**2 / 255).astype(np.uint8), grey // 2]))
        coloured.convert("P", palette=Image.Palette.WEB).save(path.with_suffix(".gif"))
    elif arguments.jpeg:
        Image.fromarray(grey).save(path.with_suffix(".jpg"), quality=arguments.jpeg)
    else:
        Image.fromarray(grey).save(path.with_suffix(".png"), compress_level=1)


def track(arguments: argparse.Namespace, frames: list[Array], preset: str, mask: Array | None) -> tuple[Vectors, bool]:
    """The vectors that are ok, and whether marks were reported."""
    with tempfile.TemporaryDirectory() as folder:
        for nth, frame in enumerate(frames):
            save(arguments, frame, Path(folder) / str(nth))
        command = [arguments.binary, "track", *sorted(Path(folder).iterdir()), "--preset", preset, "--json", "-"]
        if mask is not None:
            np.save(path := Path(folder) / "mask.npy", mask.astype(np.uint8))
            command += ["--mask", path, "--find-marks=false"]
        result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    kept = [vector for vector in result["vectors"] if vector["status"] == "ok"]
    names_jpegs = bool(arguments.compression) and any("JPEG" in warning for warning in result["warnings"])
    is_reported = result["left_out"]["marks"] > 0 or names_jpegs
    return {(one["x"], one["y"]): np.array([one["dx"], one["dy"]]) for one in kept}, is_reported


@dataclass
class Run:
    name: str
    wrong: float
    kept: float
    is_reported: bool
    is_imagined: bool
    # The wrong vectors and all that are ok, with marks and then without.
    counts: list[float]

    def misses(self) -> bool:
        return self.wrong > MOST_WRONG or self.kept < LEAST_YIELD


def wrong_share(vectors: Vectors, clean: Vectors, sky: Sky) -> float:
    def is_wrong(x: float, y: float, found: Array) -> bool:
        truth = clean.get((x, y), found) if sky.motion is None else sky.motion[int(y), int(x)]
        may_rest = sky.shows_ground is not None and sky.shows_ground[int(y), int(x)]
        return bool(np.hypot(*(found - truth)) > 1 and not (may_rest and np.hypot(*found) <= 1))

    return sum(is_wrong(*place, found) for place, found in vectors.items()) / max(len(vectors), 1)


def spoiled(
    arguments: argparse.Namespace, random: Random, frames: list[Array], kind: tuple[str, ...]
) -> tuple[str, list[Array], Array | None]:
    """What was done, the frames after it, and the mask to give with them. A kind is a quality, a flaw, or a shape and style."""
    if arguments.compression:
        return f"quality {kind[0]}", compressed(frames, int(kind[0])), None
    if arguments.flaws is not None:
        return kind[0], with_flaw(random, frames, kind[0]), None
    (shape, style), width = kind, int(random.choice(arguments.widths))
    cover = cover_of(random, shape, width, len(frames[0]))
    marked = drawn_on(random, frames, cover, style, arguments.inks)
    return f"{style} {shape} of {width} px", marked, cover > 0 if arguments.true_mask else None


def runs_of(arguments: argparse.Namespace, seed: int) -> Iterator[Run]:
    random = np.random.default_rng(seed)
    real = [np.asarray(Image.open(path).convert("L"), float) for path in arguments.frames]
    side = min(SIDE, *real[0].shape) if real else SIDE
    textures = {Path(path).name: cuts_of(path) for path in arguments.textures} or TEXTURES
    choices = [SHAPES, STYLES] if arguments.flaws is None else [arguments.flaws or FLAWS]
    choices = [arguments.compression] if arguments.compression else choices
    for texture, kind in itertools.product(["real"] if real else textures, itertools.product(*choices)):
        if real:
            sky = Sky([frame[:side, :side] for frame in real], None)
        else:
            sky = simulated(random, textures[texture], arguments.ground, arguments.speeds)
        block = random.choice(arguments.blocks) if arguments.blocks else None
        if block:
            sky.frames = in_blocks(sky.frames, block)
        what, marked, mask = spoiled(arguments, random, sky.frames, kind)
        if block:
            are_marks_too = random.random() < 0.25
            marked = in_blocks(marked, block) if are_marks_too else marked
            what += f" {'in' if are_marks_too else 'over'} blocks of {block} px"
        for count, preset in itertools.product((2, 3), ("default", "precise")):
            clean, is_imagined = track(arguments, sky.frames[-count:], preset, None)
            vectors, is_reported = track(arguments, marked[-count:], preset, mask)
            before, wrong = (wrong_share(found, clean, sky) for found in (clean, vectors))
            name = f"seed {seed}, {what} on {texture}, {count} frames, {preset}"
            kept = len(vectors) / len(clean) if clean else 1
            counts = [wrong * len(vectors), len(vectors), before * len(clean), len(clean)]
            yield Run(name, wrong - before * (before > 0.01), kept, is_reported, is_imagined, counts)


def numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(",")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/nephoscope")
    parser.add_argument("--seeds", type=numbers, default="13")
    parser.add_argument("--widths", type=numbers, default="1,2,3")
    parser.add_argument("--inks", type=numbers, default="255,255,0")
    parser.add_argument("--jpeg", type=int, default=0)
    parser.add_argument("--dither", action="store_true")
    parser.add_argument("--textures", nargs="+", default=[])
    parser.add_argument("--frames", nargs=3, default=[])
    parser.add_argument("--ground", action="store_true")
    parser.add_argument("--true-mask", action="store_true")
    parser.add_argument("--flaws", nargs="*", choices=FLAWS)
    parser.add_argument("--blocks", nargs="+", type=float, default=[])
    parser.add_argument("--compression", nargs="+", default=[])
    parser.add_argument("--speeds", nargs=2, type=float, default=[1.1, 8])
    arguments = parser.parse_args()
    runs = [run for seed in arguments.seeds for run in runs_of(arguments, seed)]
    for run in filter(Run.misses, runs):
        silence = "" if run.is_reported else ", with no marks reported"
        print(f"{run.name}: {run.wrong:.1%} wrong, and {run.kept:.0%} of the yield of {run.counts[3]}{silence}")
    wrong, kept, wrong_before, kept_before = np.sum([run.counts for run in runs], axis=0)
    print(
        f"Of all ok vectors, {wrong / kept:.2%} are wrong, against {wrong_before / kept_before:.2%} without marks, "
        f"and {kept / kept_before:.0%} of the yield remains"
    )
    unreported = max((run.wrong for run in runs if not run.is_reported), default=0)
    print(
        f"{len(runs)} runs, {sum(run.wrong > MOST_WRONG for run in runs)} over {MOST_WRONG:.0%} wrong, "
        f"{sum(map(Run.misses, runs))} miss either aim; at worst {max(run.wrong for run in runs):.1%} wrong "
        f"({unreported:.1%} with no marks reported), and {min(run.kept for run in runs):.0%} of the yield; "
        f"{sum(run.is_imagined for run in runs)} report marks where none were drawn"
    )


if __name__ == "__main__":
    main()
