"""Two or three frames that have been read."""

import operator
from typing import Any, Self, Unpack

from ._keywords import Reading
from ._process import warn
from ._request import Keywords
from ._sequence import Sequence
from ._types import Frames


class Scene:
    """Frames that are read once, to be tracked with many settings.

    A `Tracker` then repeats only the work that a changed setting calls for. `frames` and `triplet` are as for `track`.
    The pixels are copied, so later changes to an array do not reach the scene.
    """

    def __init__(self, frames: Frames, *, triplet: int | None = None, **reading: Unpack[Reading]) -> None:
        keywords = Keywords.sort(reading)
        if others := sorted(reading.keys() - keywords.reading.keys()):
            raise TypeError(f"{others[0]} does not say how frames are read; give it when the scene is tracked")
        self._read(Sequence(frames, keywords.reading), triplet)

    @classmethod
    def _of(cls, frames: Any, triplet: int | None, reading: dict[str, Any], *, takes_latest: bool) -> Self:
        if isinstance(frames, cls):
            if reading or triplet is not None:
                raise TypeError(f"{next(iter(reading), 'triplet')} cannot act on a Scene, which has already been read")
            return frames
        sequence, scene = Sequence(frames, reading), cls.__new__(cls)
        triplet = len(sequence) if triplet is None and takes_latest else triplet
        scene._read(sequence, triplet)
        if takes_latest and sequence.spans_gap(scene._nth):
            last = sequence.frames_of(scene._nth)[-1]["name"]
            raise ValueError(f"a frame is missing just before {last}; pass the two or three frames to start from")
        return scene

    def _read(self, sequence: Sequence, triplet: int | None) -> None:
        nth = 0 if triplet is None else operator.index(triplet) - 1
        if triplet is None and len(sequence) > 1:
            sequence.native.check()
            raise ValueError(
                f"the input holds {sequence.count_of_frames()} frames, and one result takes two or three; "
                "choose with triplet=, or track them all with nephoscope.batch"
            )
        if nth not in range(len(sequence)):
            raise ValueError(f"there is no {sequence.noun} {triplet}: they count from 1, and the input holds {len(sequence)}")
        # A lone scene of files repeats them as its own warnings.
        if sequence.files is None or sequence.count_of_frames() > 3:
            warn(sequence.notes)
        self._sequence, self._nth, self._native = sequence, nth, sequence.parts(nth).read()

    def _array(self, place: int) -> Any:
        """That frame as it was given, or `None` for a file."""
        images = self._sequence.parts(self._nth).images
        return images[place].array if images else None

    def __repr__(self) -> str:
        return f"<nephoscope.Scene of {', '.join(frame['name'] for frame in self._sequence.frames_of(self._nth))}>"
