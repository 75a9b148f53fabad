"""Threads, processes, Ctrl-C, progress and memory."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

import localdr
from localdr import _batch, _core, _execution
from problems import ESTIMATORS, factor_data

POSIX = pytest.mark.skipif(os.name != "posix", reason="needs fork or signals")
X, y, QUERIES = factor_data(queries=60)


def run_python(code, **variables):
    program = "import os, sys, numpy as np, localdr\nrng = np.random.default_rng(0)\n"
    command = [sys.executable, "-c", program + textwrap.dedent(code)]
    return subprocess.run(
        command,
        env=os.environ | variables,
        check=True,
        text=True,
        stdout=subprocess.PIPE,
        timeout=300,
    ).stdout


@pytest.mark.parametrize("estimator", ESTIMATORS.values())
def test_several_threads_predict_on_one_model(estimator):
    model = estimator(2).fit(X, y)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(model.predict, [QUERIES] * 8))
    assert (np.array(results) == model.predict(QUERIES)).all()


def test_one_thread_adds_rows_while_others_predict():
    model = localdr.LWPLS(12, extrapolation="linear").fit(X[:50], X[:50, 0])
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(model.predict, [QUERIES] * 100)
        for row in X[50:]:
            model.partial_fit([row], row[:1])
    assert np.abs(np.array(list(results)) - QUERIES[:, 0]).max() < 1e-8


@POSIX
def test_fork_after_a_threaded_call():
    printed = run_python("""
        X = rng.standard_normal((200, 4))
        for estimator in (localdr.LWPLS, localdr.LWPCR, localdr.LWPCA, localdr.LWFA):
            model = estimator(1, n_jobs=2).fit(X, X[:, 0])
            expected = model.predict(X)
            if os.fork() == 0:
                os._exit(int((model.predict(X) != expected).any()))
            print(os.wait()[1])
    """)
    assert printed.split() == ["0"] * 4


@POSIX
def test_ctrl_c_ends_a_long_call_and_leaves_the_model_usable():
    # Each call would take hours. The signal comes from a Python thread, so the GIL must be free.
    printed = run_python("""
        import signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        X = rng.standard_normal((3000, 60))
        many = np.tile(X, (300, 1))
        for estimator in (localdr.LWPLS, localdr.LWPCR, localdr.LWPCA, localdr.LWFA):
            model = estimator(1, n_neighbors=None, extrapolation="linear", n_jobs=2)
            before = model.fit(X[:300], X[:300, :9]).predict(X[:2])
            slow_fit = model.set_params(n_components=50, n_neighbors=100_000).fit
            rows = many[:200_000]
            for call in (lambda: model.predict(many), lambda: slow_fit(rows, rows[:, :9])):
                threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
                try:
                    call()
                except KeyboardInterrupt:
                    print((model.predict(X[:2]) == before).all())
    """)
    assert printed.split() == ["True"] * 8


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's peak memory")
def test_memory_does_not_grow_with_the_queries():
    printed = run_python("""
        import resource
        X = rng.standard_normal((40, 200))
        queries = np.empty((250_000, 200), np.float32)  # 400 MB as float64
        queries[:] = X[0]
        model = localdr.LWPLS(1, n_neighbors=5).fit(X, X[:, 0])
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        model.predict(queries)
        print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024)
    """)
    assert float(printed) < 100


def test_input_converted_in_slices_gives_the_same_result(monkeypatch):
    model = localdr.LWPLS(2).fit(X, y)
    queries = np.asfortranarray(QUERIES)
    monkeypatch.setattr(_batch, "_VALUES_AT_ONCE", 25 * 12)
    assert (model.predict(queries) == model.predict(QUERIES)).all()
    queries[[3, 55]] *= 1000
    with pytest.warns(localdr.ExtrapolationWarning, match="2 of 60 rows"):
        model.predict_path(queries)
    queries[27, 1] = np.inf
    with pytest.raises(ValueError, match="row 2, column 1, counting rows from row 25"):
        model.predict(queries)


def test_omp_num_threads_is_read_once_at_import():
    # Starting a Dask cluster sets the variable in the client too.
    code = """
        before = localdr.build_config()["threads"]
        os.environ["OMP_NUM_THREADS"] = "{}"
        print(before, localdr.build_config()["threads"])
    """
    assert run_python(code.format(64), OMP_NUM_THREADS="1").split() == ["1", "1"]
    cores = str(joblib.cpu_count())
    assert run_python(code.format(1), OMP_NUM_THREADS="").split() == [cores, cores]


def test_default_thread_count_follows_the_quota_that_joblib_finds():
    code = "print(localdr.build_config()['threads'])"
    assert run_python(code, OMP_NUM_THREADS="", LOKY_MAX_CPU_COUNT="1").split() == ["1"]


def test_an_absurd_thread_count_is_capped():
    assert _core.thread_count(2**31 - 1) <= 4 * os.cpu_count()
    model = localdr.LWPLS(2).fit(X, y)
    expected = model.predict(QUERIES)
    for n_jobs in (10**12, -(10**12)):
        assert (model.set_params(n_jobs=n_jobs).predict(QUERIES) == expected).all()


def test_daemon_threads_inside_the_library_let_python_exit():
    # Short calls are caught taking the GIL back, and long ones reporting their progress.
    printed = run_python(
        """
        import threading, time
        X = rng.standard_normal((300, 6))
        many = np.tile(X, (500, 1))
        def fitted(**options):
            return localdr.LWPLS(3, **options).fit(X, X[:, 0])
        calls = [
            (fitted(n_jobs=1).predict, X[:1]),
            (fitted(n_jobs=2).predict, many),
            (fitted(n_jobs=2, verbose=True).predict, many),
            (localdr.OnlineLWPLS().fit(X, X[:, 0]).predict, many[:3000]),
            (localdr.PrincipalCurve().fit, X),
            (localdr.PrincipalTree().fit, X),
        ]
        def repeat(call, rows):
            while True:
                call(rows)
        for call in calls:
            threading.Thread(target=repeat, args=call, daemon=True).start()
        class SlowExit:
            def __del__(self, sleep=time.sleep):
                sleep(0.3)
        sys.modules["slow_exit"] = SlowExit()
        time.sleep(0.3)
        print("done")
    """,
        TQDM_DISABLE="1",
    )
    assert printed.split() == ["done"]


def test_verbose_shows_a_bar_that_reaches_the_end(monkeypatch, capsys):
    monkeypatch.setattr(_execution, "_BAR_DELAY_SECONDS", 0)
    model = localdr.LWPLS(2).fit(X, y)
    assert capsys.readouterr().err == ""
    model.set_params(verbose=True).fit(X, y).predict(QUERIES)
    shown = capsys.readouterr().err
    assert "fit: 100%" in shown
    assert "60/60" in shown
