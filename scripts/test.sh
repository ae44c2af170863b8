#!/usr/bin/env bash
# Sets up and runs the tests. Those on real files run only if NEPHOSCOPE_DATA names their folder.
source "$(dirname "$0")/setup.sh"
shopt -s extglob
install_packages gfortran make parallel poppler-utils time
install_python_tools 'moto[s3]>=5,<6' flask flask-cors -r tests/python/requirements.txt

# One build serves both languages. With the tests in it, cargo chooses the same features for both commands.
cargo build --locked --workspace --lib --test all
built=${CARGO_TARGET_DIR:-$PWD/target}/debug
ln -sf "$(realpath "$built"/lib_native.@(so|dylib))" python/nephoscope/_native.abi3.so

skipped=()
[[ -n ${NEPHOSCOPE_DATA:-} ]] || skipped=(--skip real_data)
cargo test --locked --workspace -- --include-ignored "${skipped[@]}" "$@"
# Any arguments choose among Rust's tests.
(($#)) || PATH=$built:$PATH PYTHONPATH=$PWD/python pytest --quiet
