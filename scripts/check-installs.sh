#!/usr/bin/env bash
# Installs the committed project in each way that the manual names, outside the checkout, and tracks the sample with each.
# CARGO_PROFILE_RELEASE_OPT_LEVEL=0 makes it several times quicker, and tests the packaging as well.
source "$(dirname "$0")/setup.sh"
unset PYO3_BUILD_EXTENSION_MODULE PYO3_NO_PYTHON
install_python_tools maturin

project=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Dependencies are compiled once for all five.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$project/target/installs}
git clone --quiet "$project" "$work/clone"
(cd "$work/clone" && maturin sdist --out "$work/sdist" && cargo package --locked --no-verify --package nephoscope)
tar -xf "$CARGO_TARGET_DIR"/package/nephoscope-*.crate -C "$work"

check_python() {
    local home=$work/$1
    python3 -m venv "$home"
    "$home/bin/pip" install --quiet --disable-pip-version-check "$2"
    (cd "$home" && bin/python -c '
import nephoscope
winds = nephoscope.track(nephoscope.sample("sample") / "infrared", triplet=1)
assert (winds.status == 0).sum() > 200, winds.summary')
    echo "Works: $1"
}

check_program() {
    local home=$work/$1
    cargo install --quiet --locked --root "$home" "${@:2}"
    (cd "$home" && bin/nephoscope sample sample >/dev/null && bin/nephoscope track sample/infrared --triplet 1 --only-ok --csv winds.csv)
    (($(wc -l <"$home/winds.csv") > 200))
    echo "Works: $1"
}

pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$work/wheels" "$work/clone"
check_python wheel "$work"/wheels/nephoscope-*-abi3-*.whl
check_python source-distribution "$work"/sdist/nephoscope-*.tar.gz
check_python pip-from-git "git+file://$work/clone"
check_program packaged-crate --path "$work"/nephoscope-*/
check_program cargo-from-git --git "file://$work/clone" nephoscope
