"""Nephoscope's motion inside a pysteps nowcast, scored against the frames that follow.

python examples/pysteps_nowcast.py sample/radar/*.nc --variable rain
"""

import argparse

import nephoscope
import numpy as np
import xarray as xr
from pysteps import nowcasts, verification
from pysteps.utils import transformation

OBSERVED = 3
LIGHTEST_MM_AN_HOUR = 0.1
DRY_DECIBELS = -15.0

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("files", nargs="+", help="four or more NetCDF frames of rain, in mm/h")
parser.add_argument("--variable", required=True)
arguments = parser.parse_args()

rain = xr.concat([xr.load_dataset(file)[arguments.variable] for file in arguments.files], "time").sortby("time")
observed, later = rain[:OBSERVED], rain[OBSERVED:].values

velocity = nephoscope.motion(observed, preset="radar")

decibels, about = transformation.dB_transform(observed.values, threshold=LIGHTEST_MM_AN_HOUR, zerovalue=DRY_DECIBELS)
decibels = np.nan_to_num(decibels, nan=DRY_DECIBELS)
forecast = nowcasts.get_method("sprog")(decibels, velocity, len(later), precip_thr=about["threshold"], n_cascade_levels=6)
forecast, _ = transformation.dB_transform(forecast, threshold=about["threshold"], inverse=True)

for step, (ours, truth) in enumerate(zip(forecast, later, strict=True), start=1):
    index, still = (verification.det_cat_fct(guess, truth, 1.0, "CSI")["CSI"] for guess in (ours, observed.values[-1]))
    print(f"Step {step}: critical success index {index:.2f}, persistence {still:.2f}")
