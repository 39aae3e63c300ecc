# Builds, tests and packages rutter on each system. The linters and the real agent clients are in .ci/run.
name: Test

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2022]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      RUTTER_MODELS: ${{ github.workspace }}/target/tmp/models
      # Keeps the build within a runner's disk, and the packages small.
      CARGO_PROFILE_DEV_DEBUG: "0"
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - uses: actions/cache@v5
        with:
          path: target/tmp/models
          key: models-${{ hashFiles('crates/encoder/src/**') }}
      - id: build
        run: cargo build --locked
      - run: cargo test --locked --no-fail-fast
      - name: Install each package and run the tour
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: |
          python tools/release.py --binary "target/debug/rutter$SUFFIX" --out target/packages
          python tools/check_packages.py target/packages
        env:
          SUFFIX: ${{ runner.os == 'Windows' && '.exe' || '' }}
