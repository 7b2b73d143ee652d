# For a tag such as v1.1.0: builds the wheel, tests it where there is nothing but Python, and keeps it
# with the run. It publishes nothing.
name: wheel

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - run: tools/wheel dist
      - name: Check that the tag is the wheel's version
        if: github.ref_type == 'tag'
        run: ls dist/geodet-"${GITHUB_REF_NAME#v}"-py3-*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: dist/*.whl

  test:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      matrix:
        include:
          # Debian 10 has glibc 2.28, the oldest that the wheel serves.
          - { image: "python:3.10-slim-buster", torch: "torch==2.5.*" }
          - { image: "python:3-slim", torch: torch }
    container: ${{ matrix.image }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: wheel
          path: dist
      - run: tests/install/portable.sh dist/*.whl "$TORCH" jax
        env:
          TORCH: ${{ matrix.torch }}
