"""The C++ tests, and what must hold for every instruction set and every caller."""

import platform
import re
import sys
from pathlib import Path

import pytest

import localdr
from programs import ROOT, build, run

CONFIG = localdr.build_config()
X86_LINUX = (sys.platform, platform.machine()) == ("linux", "x86_64")


@pytest.fixture(scope="module")
def cpp_tests(tmp_path_factory):
    """Built with other vector flags than the library, as a caller may be."""
    flags = "-march=native" if X86_LINUX else ""
    return build(ROOT / "tests" / "cpp", tmp_path_factory.mktemp("cpp"), flags)


@pytest.mark.parametrize("simd", CONFIG["simd_available"])
def test_cpp_tests_pass(cpp_tests, simd, tmp_path):
    assert len(cpp_tests) >= len(list((ROOT / "tests" / "cpp").glob("test_*.cpp")))
    for program in cpp_tests:
        run(program, cwd=tmp_path, LOCALDR_SIMD=simd)


@pytest.mark.parametrize("simd", sorted(set(CONFIG["simd_available"]) - {CONFIG["simd"]}))
def test_other_instruction_sets_agree_with_the_reference(simd):
    show = "import localdr; print(localdr.build_config()['simd'])"
    assert run(sys.executable, "-c", show, LOCALDR_SIMD=simd).strip() == simd
    reference = Path(__file__).with_name("test_reference.py")
    run(
        sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", reference, LOCALDR_SIMD=simd
    )


@pytest.mark.skipif(not X86_LINUX, reason="reads ELF symbols of the x86-64 kernels")
def test_wide_kernels_share_no_code_with_the_rest():
    # The linker could otherwise keep an AVX copy of a function for use on any processor.
    library = Path(localdr.get_cmake_dir()).parents[1] / "liblocaldr.a"
    symbols = [line.split() for line in run("nm", "-A", library).splitlines()]
    kinds = {line[-2] for line in symbols if line and "kernels_avx" in line[0]}
    assert kinds
    assert not kinds & set("WwVvu")


@pytest.mark.skipif(not X86_LINUX, reason="reads ELF symbols")
def test_decompositions_and_products_stay_out_of_eigens_own_namespace():
    # The linker could otherwise swap them for a caller's, built with other vector flags.
    library = Path(localdr.get_cmake_dir()).parents[1] / "liblocaldr.a"
    symbols = run("nm", "--demangle", library)
    heavy = r"::(internal::)?(gebp_kernel|general_matrix_|SelfAdjointEigen|LLT|\w*Householder)"
    assert re.search(r"\blocaldr_eigen" + heavy, symbols)
    assert not re.search(r"\bEigen" + heavy, symbols)


def test_bindings_leave_the_gil_to_the_guards_that_are_safe_at_exit():
    sources = list((ROOT / "python" / "bindings").glob("*.cpp"))
    assert sources
    assert not [path.name for path in sources if "gil_scoped_" in path.read_text("utf-8")]


def test_documented_builds_limit_their_compilers():
    # With Make, a bare --parallel starts a compiler for every file at once.
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    text = "\n".join(page.read_text("utf-8") for page in pages)
    builds = re.findall(r"cmake --build[^&`\n]*", text)
    assert builds
    assert not [build for build in builds if re.search(r"(--parallel|-j)(?! ?\d)", build)]
