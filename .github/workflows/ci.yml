name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: bash .ci/run

  cpp:
    name: C++ with ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: GCC, os: ubuntu-latest, options: -DCMAKE_CXX_COMPILER=g++ -DBUILD_SHARED_LIBS=ON }
          - { name: clang, os: ubuntu-latest, options: -DCMAKE_CXX_COMPILER=clang++ }
          - { name: MSVC, os: windows-latest, options: "" }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: python -m pip install cmeel-eigen
      - run: >
          cmake -B build -DLOCALDR_TESTS=ON ${{ matrix.options }}
          "-DCMAKE_PREFIX_PATH=$(python -m cmeel cmake)"
      - run: cmake --build build --config Release --parallel 4
      - run: ctest --test-dir build --build-config Release --output-on-failure
