"""What a sensor, a downlink or a caption does to frames of 0 to 255, for the marks benchmark."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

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


FLAWS: dict[str, Flaw] = {
    flaw.__name__: flaw
    for flaw in (dead_rows, lost_rows, partly_lost_rows, garbled_rows, noisy_rows, flickering_rows, hot_pixels, panels, dust)
}


def with_flaw(random: Random, frames: list[Array], name: str) -> list[Array]:
    flawed = np.array(frames)
    FLAWS[name](random, flawed)
    return list(flawed.clip(0, 255))
