#!/usr/bin/env bash
# Sets up and runs the tests. Those on real files run only if NEPHOSCOPE_DATA names their folder.
source "$(dirname "$0")/setup.sh"
install_packages gfortran make parallel poppler-utils time
install_python_tools 'moto[s3]>=5,<6' flask flask-cors

skipped=()
[[ -n ${NEPHOSCOPE_DATA:-} ]] || skipped=(--skip real_data)
cargo test --locked -- --include-ignored "${skipped[@]}" "$@"
