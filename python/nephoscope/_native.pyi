import os
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "Scene",
    "Sequence",
    "Threads",
    "Tracker",
    "check_request",
    "check_size",
    "declarations",
    "parse_time",
    "write_sample",
]

# Contiguous rows, their label as JSON, and the coordinates that it gives for each pixel.
_Labelled: TypeAlias = tuple[NDArray[np.float32], str, list[NDArray[np.float32]]]
# Its name, its dimensions, its values in row order and its attributes.
_Array: TypeAlias = tuple[str, list[str], NDArray[Any], dict[str, Any]]
# The dimensions' sizes, the attributes and the arrays.
_Document: TypeAlias = tuple[list[tuple[str, int]], dict[str, Any], list[_Array]]

@final
class Threads:
    def __new__(cls, count: int) -> Threads: ...

@final
class Scene:
    @staticmethod
    def of_arrays(threads: Threads, frames: list[_Labelled], reading: str) -> Scene: ...
    def with_companions(
        self, threads: Threads, water_vapour: list[_Labelled], mask: _Labelled | None, cloud_mask: _Labelled | None
    ) -> Scene: ...

@final
class Sequence:
    @staticmethod
    def of_files(threads: Threads, paths: list[str], reading: str) -> Sequence: ...
    @staticmethod
    def of_times(frames: str, reading: str) -> Sequence: ...
    @staticmethod
    def from_listing(listing: str) -> Sequence: ...
    def listing(self) -> str: ...
    def outline(self) -> str: ...
    def check(self) -> None: ...
    def scene(self, threads: Threads, nth: int) -> Scene: ...

@final
class Tracker:
    def __new__(cls) -> Tracker: ...
    def answer(self, threads: Threads, scene: Scene, request: str) -> tuple[_Document, list[str]]: ...

def check_request(request: str) -> None: ...
def check_size(width: int, height: int) -> None: ...
def declarations() -> str: ...
def parse_time(text: str) -> str | None: ...
def write_sample(threads: Threads, folder: str | os.PathLike[str]) -> None: ...
