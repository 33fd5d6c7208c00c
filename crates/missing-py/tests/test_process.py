"""Imports, threads, signals and the command, each in an interpreter of its own."""

import sys

import pytest

import missing

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and SIGINT")


def test_importing_loads_no_other_library(python):
    listing = "print(sorted({'numpy', 'sklearn', 'pandas'} & {*sys.modules}))"
    assert python("-c", f"import sys, missing; {listing}; missing.impute; {listing}") == "[]\n['numpy']\n"


@pytest.mark.parametrize(
    ("absent", "table"),
    [
        (["pandas", "pyarrow", "polars"], "[[1.5, 'a'], [None, None], [2.5, 'a']]"),
        (["pandas", "pyarrow"], "__import__('polars').DataFrame({'x': [1.5, None, 2.5], 'y': ['a', None, 'a']})"),
        (["polars", "pyarrow"], "__import__('pandas').DataFrame({'x': [1.5, None, 2.5], 'y': ['a', None, 'a']})"),
    ],
    ids=["numpy", "polars", "pandas"],
)
def test_each_kind_of_table_needs_no_other_library(python, absent, table):
    program = f"""
import sys
class Absent:
    def find_spec(name, *_):
        if name in {absent}:
            raise ModuleNotFoundError(name, name=name)
sys.meta_path.insert(0, Absent)
import missing, numpy
print(numpy.asarray(missing.impute({table}, "mean"))[1].tolist())
"""
    assert python("-c", program) == "[2.0, 'a']\n"


@posix
def test_other_threads_run_and_ctrl_c_stops_the_work(python):
    """The signal comes from a Python thread, and only once the work is under way, so the GIL was free."""
    program = """
import os, signal, threading, time, numpy, missing
signal.signal(signal.SIGINT, signal.default_int_handler)
table = missing.hide(numpy.random.default_rng(0).normal(size=(2000, 6)))
def interrupt(start):
    while time.process_time() < start + 0.3:
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=interrupt, args=[time.process_time()]).start()
try:
    missing.copies(table, 200, "cart", iterations=1000)
except KeyboardInterrupt:
    print("interrupted")
print(missing.impute([1.5, None], "mean").tolist())
"""
    assert python("-c", program) == "interrupted\n[1.5, 1.5]\n"


@posix
def test_a_forked_child_gets_the_same_fills_on_another_thread_count(python):
    program = """
import os, numpy, missing
table = missing.hide(numpy.random.default_rng(0).normal(size=(6000, 4)))
expected = missing.impute(table, "knn", return_report=True)[0]
os.environ["RAYON_NUM_THREADS"] = "3"
if os.fork() == 0:
    os._exit(7 if (missing.impute(table, "knn", return_report=True)[0] == expected).all() else 1)
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert python("-c", program) == "7\n"


def test_the_command_prints_and_sets_its_exit_code(command, tmp_path):
    (tmp_path / "in.csv").write_text("x,y\n1.5,a\n,a\n2.5,a")
    assert command("impute", "in.csv", "-m", "mean").splitlines()[2] in ("2,a", "2.0,a")
    assert command("--version") == f"missing {missing.__version__}\n"
    assert "absent.csv" in command("impute", "absent.csv", code=2)
