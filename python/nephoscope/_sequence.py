"""Files or arrays in time order, and what each of their scenes is made of."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _places, _times
from ._images import Image, Images
from ._process import threads
from ._request import file_names, listed


class Files:
    """A listed sequence that can be sent to another process, which then opens only the files that it tracks."""

    def __init__(self, native: _native.Sequence) -> None:
        self.native = native

    def __getstate__(self) -> str:
        return self.native.listing()

    def __setstate__(self, listing: str) -> None:
        self.native = _native.Sequence.from_listing(listing)


@dataclass(frozen=True)
class Parts:
    """One scene, not yet read: the nth of some files, or else some images."""

    files: Any
    nth: int
    images: list[Image]
    reading: str

    def read(self) -> _native.Scene:
        if self.files is None:
            return _native.Scene.of_arrays(threads(), [image.labelled() for image in self.images], self.reading)
        scene: _native.Scene = self.files.native.scene(threads(), self.nth)
        return scene


class Sequence:
    def __init__(self, frames: Any, reading: dict[str, Any]) -> None:
        frames, self._reading = listed(frames), json.dumps(reading)
        self.files: Files | None = None
        self.images: Images | None = None
        if (paths := file_names(frames)) is not None:
            self.native = _native.Sequence.of_files(threads(), paths, self._reading)
            self.files = Files(self.native)
        elif isinstance(frames, list) and any(file_names(frame) for frame in frames):
            raise TypeError("the frames must be all files or all arrays")
        elif reading.get("raw_shape"):
            raise ValueError("raw_shape acts only on files, and the frames are arrays")
        else:
            self.images = Images(frames, "frame", reading.get("variable"))
            named = [(self.images.name(place), time) for place, time in enumerate(self.images.times)]
            self.native = _native.Sequence.of_times(json.dumps(named), self._reading)
        outline = json.loads(self.native.outline())
        self._frames: list[dict[str, Any]] = outline["frames"]
        self._scenes: list[dict[str, Any]] = outline["scenes"]
        self.notes: list[str] = outline["notes"]
        if self.images:
            self.notes += [f"{self.images.name(0)}: {advice}" for advice in _places.advice(self.images[0].array)]
        self.noun = "pair" if reading.get("pairs") else "triplet"
        if not self._scenes:
            self.native.check()
            raise ValueError(f"tracking needs two or three frames, and the input holds {len(self._frames)}")

    def __len__(self) -> int:
        """Of its scenes."""
        return len(self._scenes)

    def count_of_frames(self) -> int:
        return len(self._frames)

    def spans_gap(self, nth: int) -> bool:
        return bool(self._scenes[nth]["spans_gap"])

    def frames_of(self, nth: int) -> list[dict[str, Any]]:
        """Each one's `name` and `time`, and its place `in_order`. The targets are in the last but one."""
        return [self._frames[place] | {"in_order": place} for place in self._scenes[nth]["frames"]]

    def moments(self) -> NDArray[np.datetime64] | None:
        """Of every frame. One that cannot be read is put between its neighbours, so that the times stay in order."""
        known = {place: _times.to_numpy(frame["time"]) for place, frame in enumerate(self._frames) if frame["time"]}
        if not known:
            return None
        places, times = list(known), np.array(list(known.values()))
        between = np.interp(range(len(self._frames)), places, (times - times[0]).astype(float))
        moments: NDArray[np.datetime64] = times[0] + between.astype("timedelta64[ns]")
        moments[places] = times
        return moments

    def parts(self, nth: int) -> Parts:
        images = [] if self.images is None else [self.images[frame["place"]] for frame in self.frames_of(nth)]
        return Parts(self.files, nth, images, self._reading)


@dataclass(frozen=True)
class Chosen:
    """The companions of one scene."""

    water_vapour: list[Image]
    mask: Image | None
    cloud_mask: Image | None

    def add_to(self, scene: _native.Scene) -> _native.Scene:
        if not self.water_vapour and self.mask is None and self.cloud_mask is None:
            return scene
        mask, cloud_mask = (None if image is None else image.labelled() for image in (self.mask, self.cloud_mask))
        return scene.with_companions(threads(), [image.labelled() for image in self.water_vapour], mask, cloud_mask)


class Companions:
    """Arrays that go with a sequence: a second channel, a mask and cloud masks."""

    def __init__(self, given: dict[str, Any], sequence: Sequence) -> None:
        self._images = {name: Images(arrays, name) for name, arrays in given.items()}
        self._sequence = sequence
        self._moments = {
            name: np.array([_times.to_numpy(time) for time in images.times if time])
            for name, images in self._images.items()
            if all(images.times)
        }
        if len(self._images.get("mask", [None])) != 1:
            raise ValueError(f"a mask is one image, and it holds {len(self._images['mask'])}")

    def _for_frame(self, name: str, frame: dict[str, Any]) -> Image:
        """The nearest in time, which the library then checks. Without times they go by their places."""
        images, count = self._images[name], self._sequence.count_of_frames()
        if name in self._moments and frame["time"]:
            return images[int(np.abs(self._moments[name] - _times.to_numpy(frame["time"])).argmin())]
        if len(images) == 1 and name != "water_vapour":
            return images[0]
        if len(images) != count:
            raise ValueError(f"{name} has {len(images)} images for {count} frames, and no times to choose them by")
        return images[frame["in_order"] if self._sequence.images is None else frame["place"]]

    def of_scene(self, nth: int) -> Chosen:
        frames = self._sequence.frames_of(nth)
        mask, cloud = (self._for_frame(name, frames[-2]) if name in self._images else None for name in ("mask", "cloud_mask"))
        vapour = [self._for_frame("water_vapour", frame) for frame in frames if "water_vapour" in self._images]
        return Chosen(vapour, mask, cloud)
