# For a tag, builds a wheel and an archive for each platform, and attaches them to a draft release.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4

      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      # On Linux it builds in a container with an old C library, so that the binary runs on older systems.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --profile dist --out wheels

      - name: Pack the wheel's binary as an archive, and run it
        env:
          NAME: sinkcheck-${{ matrix.target }}
        run: |
          python -m zipfile --extract wheels/*.whl unpacked
          mkdir "$NAME" files
          cp unpacked/*.data/scripts/sinkcheck* README.md LICENSE-* "$NAME"
          chmod +x "$NAME"/sinkcheck*
          "$NAME/sinkcheck" check --server sim
          tar -czf "files/$NAME.tar.gz" "$NAME"
          cp wheels/*.whl files

      - name: Use the wheel
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y redis-server
          scripts/check-wheel wheels/*.whl

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: files

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true

      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.whl *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --title "$GITHUB_REF_NAME" --notes "" ./*.whl ./*.tar.gz SHA256SUMS
