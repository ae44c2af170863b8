"""What a sensor, a downlink or a caption does to frames of 0 to 255, for the marks benchmark."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Array = NDArray[Any]
Random = np.random.Generator
# It takes the frames as one array, by time, row and column, and changes them in place.
Flaw = Callable[[Random, Array], None]


def some_rows(random: Random, frames: Array) -> Array:
    """Three to nine runs, of 1 to 3 rows each."""
    starts = random.choice(frames.shape[1] - 3, random.integers(3, 10), replace=False)
    return np.unique(starts[:, None] + np.arange(random.integers(1, 4)))


def dead_rows(random: Random, frames: Array) -> None:
    frames[:, some_rows(random, frames)] = random.choice([0, 255])


def lost_rows(random: Random, frames: Array) -> None:
    fill = random.choice([0, 255])
    for frame in frames:
        frame[some_rows(random, frames)] = fill


def partly_lost_rows(random: Random, frames: Array) -> None:
    fill, width = random.choice([0, 255]), frames.shape[2]
    for frame in frames:
        for row in random.choice(frames.shape[1] - 3, random.integers(4, 12)):
            left = random.integers(width - 60)
            frame[row : row + random.integers(1, 4), left : random.integers(left + 60, 2 * width)] = fill


def garbled_rows(random: Random, frames: Array) -> None:
    rows = some_rows(random, frames)
    frames[:, rows] = random.uniform(0, 255, frames[:, rows].shape)


def noisy_rows(random: Random, frames: Array) -> None:
    """Of one detector in a scanner's bank."""
    period = random.integers(16, 64)
    rows = frames[:, random.integers(period) :: period]
    rows += random.normal(0, random.uniform(15, 50), rows.shape)


def flickering_rows(random: Random, frames: Array) -> None:
    rows = some_rows(random, frames)
    frames[:, rows] += random.normal(0, 30, (len(frames), len(rows), 1))


def copied_rows(random: Random, frames: Array) -> None:
    for frame in frames:
        for row in random.integers(1, frames.shape[1], 3):
            frame[row : row + random.integers(2, 16)] = frame[row - 1]


def hot_pixels(random: Random, frames: Array) -> None:
    frames[:, random.random(frames.shape[1:]) < 10 ** random.uniform(-3.5, -2)] += random.uniform(60, 200)


def panels(random: Random, frames: Array) -> None:
    ink, opacity = random.choice([0, 255]), random.uniform(0.3, 0.6)
    for _ in range(3):
        top, left = random.integers(frames.shape[1] - 60, size=2)
        covered = frames[:, top : top + random.integers(24, 70), left : left + random.integers(80, 260)]
        covered += opacity * (ink - covered)


def dust(random: Random, frames: Array) -> None:
    y, x = np.indices(frames.shape[1:])
    for row, column in random.uniform(0, frames.shape[1], (25, 2)):
        frames *= 1 - random.uniform(0.2, 0.6) * np.exp(-((x - column) ** 2 + (y - row) ** 2) / (2 * random.uniform(1.5, 4) ** 2))


def dotted_grid(random: Random, frames: Array) -> None:
    y, x = np.indices(frames.shape[1:])
    period, spacing, slant = random.integers(2, 9), random.integers(40, 90), random.uniform(-0.2, 0.2)
    dash = random.integers(1, period // 2 + 1)
    down = (np.rint(x + slant * y) % spacing == 20) & (y % period < dash)
    across = (np.rint(y - slant * x) % spacing == 20) & (x % period < dash)
    frames[:, down | across] = random.choice([0, 255])


def write(frame: Array, text: str, place: tuple[int, int], size: int, ink: int) -> None:
    picture = Image.new("L", frame.shape[::-1])
    ImageDraw.Draw(picture).text(place, text, 255, ImageFont.load_default(size))
    frame += np.asarray(picture) / 255 * (ink - frame)


def caption(random: Random, frames: Array) -> None:
    """With a clock, on a bar at the top or the foot."""
    size, paper = int(random.integers(11, 19)), int(random.choice([0, 255]))
    top = int(random.choice([0, frames.shape[1] - 2 * size]))
    for nth, frame in enumerate(frames):
        frame[top : top + 2 * size] = paper
        write(frame, f"GOES-19 Band 13, 2 Jan 12:{nth}9:{17 * nth:02} UTC", (6, top + size // 3), size, 255 - paper)


def colour_bar(random: Random, frames: Array) -> None:
    left, width, height = int(random.integers(20, frames.shape[2] - 70)), int(random.integers(10, 30)), frames.shape[1]
    frames[:, 40 : height - 40, left : left + width] = np.linspace(0, 255, height - 80)[:, None]
    for frame, top in itertools.product(frames, range(36, height - 40, 40)):
        write(frame, str(top // 4 - 50), (left + width + 3, top), 11, 255)


def watermark(random: Random, frames: Array) -> None:
    left, top = (int(at) for at in random.integers(20, 200, 2))
    size, opacity = int(random.integers(30, 60)), random.uniform(0.3, 0.6)
    for frame in frames:
        opaque = frame.copy()
        write(opaque, "(c) Weather", (left // 2, top), size, 255)
        frame += opacity * (opaque - frame)


def large_clock(random: Random, frames: Array) -> None:
    left, top = (int(at) for at in random.integers(20, 200, 2))
    size = int(random.integers(30, 60))
    for frame, time in zip(frames, ("09:50", "10:00", "10:10"), strict=True):
        write(frame, time, (left, top), size, 255)


def truncated(random: Random, frames: Array) -> None:
    for frame in frames[1:]:
        frame[-random.integers(10, 80) :] = 0


SENSOR_FLAWS = (dead_rows, lost_rows, partly_lost_rows, garbled_rows, noisy_rows, flickering_rows, copied_rows, hot_pixels, dust)
DRAWN_FLAWS = (panels, dotted_grid, caption, colour_bar, watermark, large_clock)
FLAWS: dict[str, Flaw] = {flaw.__name__: flaw for flaw in (*SENSOR_FLAWS, truncated, *DRAWN_FLAWS)}


def with_flaw(random: Random, frames: list[Array], name: str) -> list[Array]:
    flawed = np.array(frames)
    FLAWS[name](random, flawed)
    return list(flawed.clip(0, 255))
