#!/usr/bin/env bash
# Regenerates the pictures in the README and the manual, from the built-in scene.
source "$(dirname "$0")/setup.sh"
install_packages xauth xvfb
cargo build --release --locked
program=${CARGO_TARGET_DIR:-target}/release/nephoscope
window() { xvfb-run -a -s '-screen 0 1440x900x24' "$program" "$@"; }
window --select 520,430 --screenshot assets/screenshot.png
window --workspace tune assets/bench-h100.json --screenshot assets/tune.png
window --workspace code --theme light --screenshot assets/code.png
window --scene layers --preset winds --colour-by height --select 300,288 --screenshot assets/layers.png
"$program" track --scene cyclone --preset precise --glyph barbs --colour-by height --size 1000x780 --png assets/figure.png
"$program" track --scene cyclone --layer field,streamlines --glyph none --size 1000x780 --png assets/field.png
