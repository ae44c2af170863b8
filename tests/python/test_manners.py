"""It behaves as a Python library should."""

import multiprocessing
import os
import pickle
import runpy
import signal
import threading
import time
from pathlib import Path

import nephoscope
import numpy as np
import pytest
import xarray as xr

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("keywords", "kind", "message"),
    [
        ({"sbx": 3}, TypeError, 'no setting named "sbx"; did you mean sbox'),
        ({"sbox": 2}, ValueError, "sbox must be a whole number from 4 to 128"),
        ({"sbox": object()}, TypeError, "sbox: it cannot be a"),
        ({"min_score": float("nan")}, ValueError, "min_score must be finite"),
        ({"preset": "best"}, ValueError, 'no preset named "best"'),
        ({"triplet": 2}, ValueError, "there is no triplet 2"),
        ({"mask": np.zeros((5, 6))}, ValueError, "the mask is 6 x 5 px, but the frames are 140 x 120 px"),
        ({"mask": "absent.png"}, FileNotFoundError, "absent.png"),
        ({"bufr": "winds.bufr"}, OSError, "BUFR needs"),
        ({"csv": "winds.json"}, ValueError, "stands for JSON"),
    ],
)
def test_wrong_keywords_raise_ordinary_exceptions(drifting, keywords, kind, message):
    with pytest.raises(kind, match=message):
        nephoscope.track(drifting, **keywords)


@pytest.mark.parametrize(
    ("frames", "kind", "message"),
    [
        ([], ValueError, "the input holds 0"),
        (np.zeros((50, 50)), ValueError, "the input holds 1"),
        (np.zeros((4, 50, 50)), ValueError, "choose with triplet="),
        (np.zeros((3, 0, 50)), ValueError, "frame 1: the image is empty"),
        (np.broadcast_to(0.0, (3, 40_000, 40_000)), ValueError, "past the limit"),
        (np.zeros((3, 50, 50), complex), TypeError, "complex128, and not real numbers"),
        ([np.zeros((50, 50)), np.zeros((50, 60))], ValueError, "the frames differ in size"),
        ([np.zeros((50, 50, 3))] * 2, ValueError, "pass one channel"),
        (xr.DataArray(np.zeros((3, 50, 50)), dims=("bands", "y", "x")), ValueError, "is time"),
        (["a.nc", np.zeros((50, 50))], TypeError, "all files or all arrays"),
        (["a.nc", "b.nc"], FileNotFoundError, "a.nc"),
        ([__file__] * 2, OSError, "test_manners.py: it is not PNG"),
        (None, ValueError, "is not an image"),
    ],
    ids=lambda _: "",
)
def test_wrong_frames_do_too(frames, kind, message):
    with pytest.raises(kind, match=message):
        nephoscope.track(frames)


def test_no_output_replaces_a_frame(sample, scans):
    before = [file.read_bytes() for file in (sample / "infrared").iterdir()]
    with pytest.raises(OSError, match="one of the inputs"):
        nephoscope.track(sample / "infrared", triplet=1, netcdf=sample / "infrared/5.nc", force=True)
    with pytest.raises(FileExistsError, match="may be a frame"):
        nephoscope.track(scans, netcdf=sample / "infrared/5.nc")
    with pytest.raises(OSError, match="not empty"):
        nephoscope.sample(sample / "infrared")
    assert nephoscope.sample(sample) == sample
    assert before == [file.read_bytes() for file in (sample / "infrared").iterdir()]


def test_a_keyword_that_cannot_act_is_refused(drifting, scans):
    for frames, keywords in [(drifting, {"flip_y": True}), (scans, {"transpose": True}), (drifting, {"raw_shape": "140x120"})]:
        with pytest.raises(ValueError, match="acts only on"):
            nephoscope.track(frames, **keywords)


def test_warnings_point_at_the_caller_and_nothing_is_printed(drifting, capfd):
    with pytest.warns(nephoscope.NephoscopeWarning) as caught:
        nephoscope.track(drifting[[0, 0]], engine="cpu")
    assert "a frame is repeated" in str(caught[0].message) and caught[0].filename == __file__
    assert capfd.readouterr() == ("", "")


def test_other_threads_run_and_ctrl_c_stops_the_work(drifting):
    """The work would take many minutes, and the signal can only be sent by a thread that has the GIL."""
    tracker, scene = nephoscope.Tracker(), nephoscope.Scene(np.tile(drifting, (1, 6, 6)))

    def interrupt():
        while not tracker._turn.locked():
            time.sleep(0.01)
        time.sleep(0.3)
        os.kill(os.getpid(), signal.SIGINT)

    # A job that a shell starts in the background inherits the signal as ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        tracker.track(scene, engine="reference", step=1, sbox=32, bbox=96, find_marks=False, json="never.json")
    assert not Path("never.json").exists()
    assert tracker.track(drifting).dx.median().round() == 3


def median_motion(frames):
    return round(float(nephoscope.track(frames, engine="cpu").dx.median()))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_it_works_after_a_fork_and_after_pickling(drifting):
    assert median_motion(drifting) == 3
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(median_motion, [drifting]).get(60) == 3
    for function in (nephoscope.track, nephoscope.Tracker().track):
        assert pickle.loads(pickle.dumps(function))(drifting).dx.median().round() == 3


def test_the_keywords_and_the_manuals_tables_are_the_declarations():
    for path, contents in runpy.run_path(str(ROOT / "scripts/declare.py"))["generated"]().items():
        assert path.read_text() == contents, "run scripts/declare.py"
