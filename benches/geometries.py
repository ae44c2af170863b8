"""Times Nephoscope beside batched cuFFT over geometries drawn from all that the sliders offer.

    python benches/geometries.py [--binary PATH] [--count 40] [--seed 1] [--plot FILE]

It needs what peers.py needs, and Matplotlib for the plot.
"""

import argparse
import statistics
import tempfile
from dataclasses import dataclass

import numpy as np
import peers

BOXES = (8, 128)
REACHES = (4, 50)
OVERLAPS = (0, 75)


@dataclass
class Result:
    sbox: int
    reach: int
    ours_ms: float
    peer_ms: float

    def ratio(self) -> float:
        return self.peer_ms / self.ours_ms


def draw(count: int, seed: int) -> list[tuple[int, int, int]]:
    """Target box, search box and step."""
    least, most = zip(BOXES, REACHES, OVERLAPS, strict=True)
    drawn = np.random.default_rng(seed).integers(least, most, (count, 3), endpoint=True).tolist()
    return [(side, side + 2 * reach, side * (100 - overlap) // 100) for side, reach, overlap in drawn]


def plot(results: list[Result], machine: str, path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure((7.2, 3.6), layout="constrained")
    axes, ratios = figure.add_subplot(), [result.ratio() for result in results]
    reaches = [result.reach for result in results]
    dots = axes.scatter([result.sbox for result in results], ratios, c=reaches, vmin=REACHES[0], vmax=REACHES[1])
    median = statistics.median(ratios)
    axes.axhline(median, color="grey", linestyle="--", label=f"Median, {median:.1f}")
    axes.set(xlabel="Target box, px", ylabel="Times as fast as cuFFT", ylim=(0, None), title=machine)
    axes.legend(loc="lower right")
    figure.colorbar(dots, label="Reach, px")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/nephoscope")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--plot")
    arguments = parser.parse_args()
    frames, results = peers.make_frames(), []
    with tempfile.TemporaryDirectory() as folder:
        peers.save(frames, folder)
        for geometry in draw(arguments.count, arguments.seed):
            work = peers.Workload(frames, *geometry)
            ours_ms, about = peers.nephoscope(arguments.binary, folder, work, "auto")
            result = Result(work.sbox, work.reach, ours_ms, peers.batched_fft(work)[0])
            results.append(result)
            print(f"{work!s:12}{ours_ms:9.2f} ms{result.peer_ms:9.2f} ms{result.ratio():6.1f}x  {about}", flush=True)
    ratios = [result.ratio() for result in results]
    print(f"Median {statistics.median(ratios):.1f}x, worst {min(ratios):.1f}x, best {max(ratios):.1f}x")
    if arguments.plot:
        plot(results, about.rpartition(", ")[2], arguments.plot)


if __name__ == "__main__":
    main()
