#!/usr/bin/env bash
# Sourced by the other scripts. Installs what is missing on Debian or Ubuntu, and elsewhere only checks for Rust.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

install_packages() {
    command -v apt-get >/dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Puts Python tools on the PATH, from an environment under target/.
install_python_tools() {
    local environment=$PWD/target/python-tools
    install_packages python3 python3-venv
    [[ -x $environment/bin/pip ]] || python3 -m venv "$environment"
    "$environment/bin/pip" install --quiet --disable-pip-version-check "$@"
    PATH=$environment/bin:$PATH
}

install_packages build-essential ca-certificates curl pkg-config \
    libvulkan1 mesa-vulkan-drivers libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0

# The Python package keeps to the stable ABI, so it is built for no interpreter in particular.
export PYO3_BUILD_EXTENSION_MODULE=1 PYO3_NO_PYTHON=1

PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
if ! command -v cargo >/dev/null; then
    echo "Installing Rust with rustup" >&2
    curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path
fi
