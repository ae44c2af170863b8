name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
jobs:
  installs:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95
      - run: CARGO_PROFILE_RELEASE_OPT_LEVEL=0 scripts/check-installs.sh
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: ubuntu-22.04-arm, name: linux-aarch64 }
          - { os: macos-latest, name: macos-aarch64 }
          - { os: windows-latest, name: windows-x86_64, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup default 1.95
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: "1.95"
          manylinux: 2_28
          # The container's files belong to root, so they are kept apart from the program's.
          args: --release --out wheels --target-dir wheel-target
      - name: Try the wheel
        run: |
          python -m pip install wheels/*.whl
          python -c 'import nephoscope; print(nephoscope.track(nephoscope.sample("sample") / "infrared", triplet=1).summary)'
      - name: Build, try and pack the program
        run: |
          cargo build --release --locked
          target/release/nephoscope track sample/infrared --triplet 1
          mkdir dist
          cp wheels/*.whl dist
          cp target/release/nephoscope${{ matrix.suffix }} .
          tar -czf dist/nephoscope-${{ matrix.name }}.tar.gz nephoscope${{ matrix.suffix }} README.md LICENSE-* docs assets/*.png
      - if: matrix.name == 'linux-x86_64'
        run: python -m pip install maturin && maturin sdist --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist
  draft:
    if: github.ref_type == 'tag'
    needs: [installs, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
