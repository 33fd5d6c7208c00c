import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture
def penguins():
    return pd.read_csv(ROOT / "fixtures/penguins.csv")


@pytest.fixture
def diabetes():
    return pd.read_csv(ROOT / "fixtures/diabetes.csv")


@pytest.fixture
def airquality():
    return pd.read_csv(ROOT / "fixtures/airquality.csv")


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Works in the folder in which `command` runs."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def python(tmp_path):
    """Runs an interpreter of its own in a scratch folder, and returns what it printed."""

    def run(*arguments, code=0):
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == code, done.stderr
        return done.stdout + (done.stderr if code else "")

    return run


@pytest.fixture
def command(python):
    """Runs the `missing` command of the package."""
    return lambda *arguments, code=0: python("-m", "missing", *arguments, code=code)


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """Two local workers, on loopback only."""
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java 17 or later")
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.ui.enabled": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
            "spark.sql.execution.arrow.maxRecordsPerBatch": "50",
        }
        # Java keeps the folder that it starts in, and resolves the manual's relative paths there.
        folder = tmp_path_factory.mktemp("spark")
        shutil.copytree(ROOT / "fixtures", folder / "fixtures")
        with contextlib.chdir(folder):
            session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
        with session:
            yield session


@pytest.fixture(scope="session")
def client():
    """Two Dask processes, on loopback only."""
    from dask.distributed import Client, LocalCluster

    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(2, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster, Client(cluster) as client:
        yield client
