"""From any files that satpy reads to winds and BUFR.

python examples/satpy_winds.py abi_l1b C13 C08 winds.bufr OR_ABI-L1b-*.nc
"""

import argparse

import nephoscope
import satpy
from satpy.readers.core.grouping import group_files

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("reader", help="satpy's name for the files' format")
parser.add_argument("window", help="the infrared window channel")
parser.add_argument("vapour", help="the water-vapour channel")
parser.add_argument("bufr", help="the file to write")
parser.add_argument("files", nargs="+", help="those of three consecutive scans")
arguments = parser.parse_args()

scans = [satpy.Scene(filenames=files) for files in group_files(arguments.files, reader=arguments.reader)]
for scan in scans:
    scan.load([arguments.window, arguments.vapour])

winds = nephoscope.track(
    [scan[arguments.window] for scan in scans],
    water_vapour=[scan[arguments.vapour] for scan in scans],
    preset="winds",
    bufr=arguments.bufr,
)
accepted = winds.where(winds.status == 0, drop=True)
print(f"{accepted.sizes['target']} winds, from {float(accepted.pressure.min()):.0f} to {float(accepted.pressure.max()):.0f} hPa")
