"""Building and running other programs from the tests."""

import os
import subprocess
import sysconfig
from pathlib import Path

import localdr

ROOT = Path(__file__).resolve().parents[1]


def run(*command, cwd=None, **variables):
    """The output of a command that must succeed. It finds the tools that pip installed."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    result = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env=os.environ | {"PATH": path, "MPLBACKEND": "Agg", "PYTHONUTF8": "1"} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


def cmake(*arguments):
    return run(Path(sysconfig.get_path("scripts")) / "cmake", *arguments)


def build(source, folder, flags=""):
    """Build a CMake project against the installed package, with its programs in folder/bin."""
    cmake(
        f"-S{source}",
        f"-B{folder}",
        f"-Dlocaldr_DIR={localdr.get_cmake_dir()}",
        "-DCMAKE_BUILD_TYPE=Release",
        f"-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE={folder / 'bin'}",
        *([] if os.name == "nt" else ["-GNinja", f"-DCMAKE_CXX_FLAGS_RELEASE=-O1 {flags}"]),
    )
    cmake("--build", folder, "--config", "Release", "--parallel", min(os.cpu_count(), 8))
    return sorted((folder / "bin").iterdir())
