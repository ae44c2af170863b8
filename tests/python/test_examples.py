"""The examples, against the real satpy, ecCodes and pysteps."""

import datetime
import re
import runpy
import sys
from pathlib import Path

import eccodes
import numpy as np
import satpy
from satpy.dataset import WavelengthRange
from test_places import with_area

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(monkeypatch, name, *words):
    monkeypatch.setattr(sys, "argv", [name, *map(str, words)])
    return runpy.run_path(str(EXAMPLES / name))


def test_satpy_to_bufr(monkeypatch, infrared, vapour):
    channels = {"IR_108": WavelengthRange(10.3, 10.8, 11.3), "WV_062": WavelengthRange(5.8, 6.2, 6.6)}
    for images in zip(with_area(infrared.values[:3]), with_area(vapour.values[:3]), strict=True):
        scan, start = satpy.Scene(), images[0].start_time
        for image, (name, wavelength) in zip(images, channels.items(), strict=True):
            end, (x, y) = start + datetime.timedelta(minutes=9), image.area.get_proj_vectors()
            about = {"units": "K", "wavelength": wavelength, "platform_name": "GOES-16", "sensor": "abi", "end_time": end}
            scan[name] = image.assign_coords(x=x, y=y).assign_attrs(name=name, **about)
        scan.save_datasets(writer="cf", filename=f"GOES-16-abi-{start:%Y%m%d%H%M%S}-{end:%Y%m%d%H%M%S}.nc", include_lonlats=False)
    accepted = run(monkeypatch, "satpy_winds.py", "satpy_cf_nc", *channels, "winds.bufr", *Path().glob("*.nc"))["accepted"]
    with open("winds.bufr", "rb") as file:
        message = eccodes.codes_bufr_new_from_file(file)
    eccodes.codes_set(message, "unpack", 1)
    assert accepted.sizes["target"] > 200 and eccodes.codes_get(message, "#1#satelliteIdentifier") == 270
    np.testing.assert_allclose(eccodes.codes_get_array(message, "#1#windSpeed"), accepted.speed, atol=0.06)
    np.testing.assert_allclose(eccodes.codes_get_array(message, "#1#pressure") / 100, accepted.pressure, atol=0.06)


def test_our_motion_in_a_pysteps_nowcast(monkeypatch, sample, capsys):
    run(monkeypatch, "pysteps_nowcast.py", *sorted((sample / "radar").iterdir())[:5], "--variable", "rain")
    scores = re.findall(r"index ([\d.]+), persistence ([\d.]+)", capsys.readouterr().out)
    assert len(scores) == 2 and all(float(ours) > float(still) + 0.2 for ours, still in scores)
