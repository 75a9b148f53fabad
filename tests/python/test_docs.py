"""Every code block, example and docstring runs, and every link leads somewhere."""

import doctest
import importlib
import pkgutil
import platform
import pydoc
import re
import sys

import numpy as np
import pytest

import localdr
from localdr import plot
from programs import ROOT, build, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLES = ROOT / "docs" / "examples"
PROJECTS = sorted(EXAMPLES.glob("*/CMakeLists.txt"))
MODULES = [module.name for module in pkgutil.walk_packages(localdr.__path__, "localdr.")]


def blocks(page):
    pattern = r"^```(\w*)\n(.*?)^```$"
    return re.findall(pattern, page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def code(page, language):
    return [text for kind, text in blocks(page) if kind == language]


def prose(page):
    return "".join(page.read_text(encoding="utf-8").split("```")[::2])


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The C++ blocks and example projects, built together against the installed library."""
    source = tmp_path_factory.mktemp("blocks")
    lines = ["cmake_minimum_required(VERSION 3.20)", "project(blocks LANGUAGES CXX)"]
    lines += [f'add_subdirectory("{p.parent.as_posix()}" {p.parent.name})' for p in PROJECTS]
    lines += ["find_package(localdr CONFIG REQUIRED)", "link_libraries(localdr::localdr)"]
    for page in PAGES:
        for i, text in enumerate(code(page, "cpp")):
            (source / f"{page.stem}_{i}.cpp").write_text(text, encoding="utf-8")
            lines.append(f"add_executable(page_{page.stem}_{i} {page.stem}_{i}.cpp)")
    (source / "CMakeLists.txt").write_text("\n".join(lines), encoding="utf-8")
    return build(source, source / "build", "-march=native" * (platform.machine() == "x86_64"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, programs, tmp_path):
    """A page's Python blocks are one script, and its C++ blocks may read what that wrote."""
    if script := "\n".join(code(page, "python")):
        (tmp_path / "page.py").write_text(script, encoding="utf-8")
        run(sys.executable, "page.py", cwd=tmp_path)
    for program in programs:
        if program.name.startswith(f"page_{page.stem}_"):
            run(program, cwd=tmp_path)
    for text in code(page, "cmake"):
        assert any(text in project.read_text(encoding="utf-8") for project in PROJECTS)
    # .ci/run runs the README's shell commands. Text blocks hold output and formulas.
    allowed = {"python", "cpp", "cmake", "text", "math", "sh" if page == PAGES[0] else "text"}
    assert {kind for kind, _ in blocks(page)} <= allowed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)]*)\)", prose(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), f"{target}#{anchor}"


def test_the_index_lists_every_page():
    index = prose(ROOT / "docs" / "README.md")
    pages = [page.relative_to(ROOT / "docs").as_posix() for page in ROOT.glob("docs/*/*.md")]
    assert [page for page in pages if f"({page})" not in index] == []


def test_the_site_has_every_public_name_and_every_example():
    listed = (ROOT / "docs" / "api" / "index.rst").read_text(encoding="utf-8").split()
    names = [name for name in localdr.__all__ if name not in ("datasets", "preprocess")]
    for module in (plot, localdr.datasets, localdr.preprocess):
        names += [f"{module.__name__.removeprefix('localdr.')}.{name}" for name in module.__all__]
    assert set(names) - set(listed) == {"preprocess.Step"}  # a union, which has no docstring

    shown = (EXAMPLES / "index.rst").read_text(encoding="utf-8").split()
    examples = [*EXAMPLES.glob("*.py"), *EXAMPLES.glob("*/main.cpp")]
    assert {path.relative_to(EXAMPLES).as_posix() for path in examples} <= set(shown)


def test_example_projects(programs, tmp_path):
    examples = [program for program in programs if not program.name.startswith("page_")]
    assert len(examples) >= len(PROJECTS)
    for program in examples:
        assert program.stem == "spectrum" or run(program, cwd=tmp_path)


def test_cpp_predicts_from_a_raw_spectrum_as_python_does(programs, tmp_path):
    meat = localdr.datasets.load_tecator()
    model, x = localdr.AutoLWPLS().fit(meat.X_train, meat.y_train), meat.X_test[3:4]
    model.save(tmp_path / "fat.ldr")
    np.savetxt(tmp_path / "spectrum.txt", x)
    program = next(program for program in programs if program.stem == "spectrum")
    printed = run(program, "fat.ldr", "spectrum.txt", cwd=tmp_path).split()[1::2]
    expected = np.ravel([model.predict(x), *model.predict_interval(x), model.diagnose(x).in_domain])
    np.testing.assert_allclose(np.array(printed, float), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.py")), ids=lambda script: script.name)
def test_example_script(script, tmp_path):
    assert run(sys.executable, script, cwd=tmp_path) or any(tmp_path.iterdir())


@pytest.mark.parametrize("name", localdr.__all__)
def test_help_has_no_endless_line(name):
    text = pydoc.render_doc(getattr(localdr, name), renderer=pydoc.plaintext)
    assert max(map(len, text.splitlines())) < 600


@pytest.mark.parametrize("name", MODULES)
def test_docstrings(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.testmod(importlib.import_module(name)).failed == 0
