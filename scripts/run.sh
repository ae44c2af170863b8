#!/usr/bin/env bash
# Sets up, builds and opens Nephoscope. Arguments go to the program.
caller=$PWD
source "$(dirname "$0")/setup.sh"
manifest=$PWD/Cargo.toml
cd "$caller"
exec cargo run --release --locked --manifest-path "$manifest" -- "$@"
