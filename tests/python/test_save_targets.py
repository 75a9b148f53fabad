"""Saving to a path that is not a plain file."""

import errno
import os

import pytest

import localdr
from problems import factor_data

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and named pipes")
X, y, QUERIES = factor_data(n=30, p=3)


@pytest.fixture(scope="module")
def model():
    return localdr.LWPLS(2).fit(X, y)


def test_links_are_followed_even_to_a_file_that_is_not_there_yet(model, tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "current").symlink_to("store/latest")
    (tmp_path / "store" / "latest").symlink_to("first.ldr")
    for _ in ("creates the file", "replaces it"):
        model.save(tmp_path / "current")
        assert (tmp_path / "current").is_symlink()
        assert (tmp_path / "store" / "latest").is_symlink()
        loaded = localdr.load(tmp_path / "store" / "first.ldr")
        assert (loaded.predict(QUERIES) == model.predict(QUERIES)).all()


@pytest.mark.parametrize(("target", "code"), [("link", errno.ELOOP), ("no/file", errno.ENOENT)])
def test_a_link_that_leads_nowhere_is_refused_and_kept(model, tmp_path, target, code):
    link = tmp_path / "link"
    link.symlink_to(target)
    with pytest.raises(OSError, match="link") as error:
        model.save(link)
    assert error.value.errno == code
    assert list(tmp_path.iterdir()) == [link]
    assert link.is_symlink()


def test_a_named_pipe_receives_the_file_and_stays_a_pipe(model, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    model.save(tmp_path / "file")
    # Opened without waiting for a writer, so that a save that misses the pipe fails the test.
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        model.save(pipe)  # The model is smaller than the pipe's buffer.
        assert reader.read() == (tmp_path / "file").read_bytes()
    assert pipe.is_fifo()
