#!/usr/bin/env bash
# Records what a released binary offers and writes, for the tests in tests/all/release.rs.
# Usage: scripts/pin-release.sh PATH_TO_RELEASED_BINARY tests/release/format-N
program=$(realpath "$1")
mkdir -p "$2"
folder=$(realpath "$2")
source "$(dirname "$0")/setup.sh"
install_packages python3 xauth xvfb
cd "$folder"

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
export NEPHOSCOPE_CACHE=$scratch NEPHOSCOPE_CONFIG=$scratch

for command in '' track batch bench tune sweep fetch explain info devices completions; do
    echo "\$ nephoscope $command"
    "$program" $command --help
done >help.txt

# Three small pictures of waves that move 2 px right and 1 px down.
mkdir -p frames
python3 - <<'PYTHON'
import math

for time in range(3):
    pixels = bytearray()
    for y in range(-time, 72 - time):
        for x in range(-2 * time, 84 - 2 * time):
            waves = math.sin(0.31 * x + 0.002 * y * y) + math.sin(0.43 * y + 0.003 * x * x) + math.sin(0.011 * x * y)
            pixels.append(round(128 + 40 * waves))
    with open(f"frames/{time}.pgm", "wb") as file:
        file.write(b"P5 84 72 255\n" + pixels)
PYTHON

for preset in default forum precise; do
    "$program" track --scene cyclone --preset $preset --step 30 --engine cpu --json - | gzip -9n >$preset.json.gz
done
small='--scene headline --scene-size 96'
"$program" track $small --preset precise --engine gpu --json gpu.json --csv winds.csv --geojson winds.geojson --netcdf winds.nc
"$program" batch frames --out batch --engine cpu --dt 300,600 --pixel-size 2000 --min-qi off
"$program" bench $small --schedule forum,shared-cells,cpu --seconds 3 --json bench.json >/dev/null
"$program" tune $small --sbox 8 --bbox 16 --seconds 4 --json tune.json >/dev/null
"$program" explain $small --measure --json - | gzip -9n >explain.json.gz
"$program" sweep $small --sbox 16,24 --bbox 40 --json sweep.json >/dev/null
"$program" info frames/0.pgm --at 3,4 --json info.json >/dev/null
xvfb-run -a timeout 15 "$program" frames --sbox 20 --bbox 44 --min-qi off --schedule tiled --peak atomic \
    --glyph barbs --colour-map turbo --show-rejected || true
cp "$scratch/tuning.json" "$scratch/window.json" .

# Where this ran is no part of the record.
sed -i "s#$folder/#/#" batch/1.json window.json
