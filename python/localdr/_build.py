"""Facts about this installation."""

from pathlib import Path
from typing import Any

from localdr import _core
from localdr._execution import thread_count


def build_config() -> dict[str, Any]:
    """Say how the library was built and what it uses on this machine.

    Returns
    -------
    dict
        ``version``, ``compiler``, ``eigen``, ``simd`` (the kernels in use), ``simd_available``,
        ``threads`` (what ``n_jobs=-1`` stands for) and ``format_version`` (of model files).
    """
    return _core.build_config() | {"threads": thread_count(-1)}


def get_cmake_dir() -> str:
    """Return the folder to pass as ``-Dlocaldr_DIR`` to link the C++ library in this package."""
    return str(Path(_core.__file__).parent / "lib" / "cmake" / "localdr")
