"""The same step on a cluster of two executors gives the local engine's results."""

import sys

import generated
import numpy as np
import pandas as pd
import pytest
from commands import playtype

from playtype import PlaytypeError, Study
from playtype.api.measuring import measure

MASTER = "local-cluster[2,1,2048]"


@pytest.fixture(scope="module")
def spark(tool, installed, tmp_path_factory):
    tool("java")
    pyspark = installed("pyspark")
    # A local cluster's workers keep their files under SPARK_HOME.
    home = {"SPARK_HOME": pyspark.__path__[0], "SPARK_WORKER_DIR": str(tmp_path_factory.mktemp("spark"))}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable, **home}.items():
            patch.setenv(name, value)
        options = {
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": False,
            "spark.sql.shuffle.partitions": 3,
        }
        session = (
            installed("pyspark.sql").SparkSession.builder.master(MASTER).config(map=options).getOrCreate()
        )
        yield session
        session.stop()


def test_automatic_features_of_a_real_log(spark, data):
    files = sorted(data.glob("pyrates/session_*.csv"))
    local, cluster = (
        measure(Study.from_files(files, engine=engine)._inputs) for engine in ("local", "spark")
    )
    pd.testing.assert_frame_equal(cluster.tables.players, local.tables.players, check_exact=True)
    pd.testing.assert_frame_equal(cluster.tables.segments, local.tables.segments, check_exact=True)
    assert cluster.account["left_out"] == local.account["left_out"]


def test_a_frame_with_one_very_large_player(spark, tmp_path):
    rng, size = np.random.default_rng(0), 600_000
    player = np.where(rng.random(size) < 0.9, 0, rng.integers(500, size=size))
    log = pd.DataFrame(
        {"player": player, "level": rng.integers(3, size=size), "event": rng.choice(["a", "b"], size)}
    )
    log.assign(time=rng.permutation(size), x=rng.normal(size=size)).to_parquet(
        tmp_path / "log.parquet", row_group_size=100_000
    )
    features = {"drift": "avg(x - lag(x))", "pairs": "count_if(event = lag(event))"}
    cluster = Study.from_events(spark.read.parquet(str(tmp_path / "log.parquet")), features=features)
    table = cluster.features(distributed=True).orderBy("player").toArrow().to_pandas()
    pd.testing.assert_frame_equal(
        table, Study.from_files(tmp_path, features=features).features(), check_exact=True
    )


def test_the_command_writes_verdicts_from_the_executors(spark, tmp_path):
    events = pd.DataFrame(generated.log(4, players=30))
    (tmp_path / "logs").mkdir()
    # The larger file is read first by Spark, but comes second by name.
    for name, part in (("a b", events[:100]), ("c", events[100:])):
        part.to_json(tmp_path / f"logs/{name}.jsonl", orient="records", lines=True)
    generated.model(4).save(tmp_path / "model.json")
    command = [
        "classify",
        tmp_path / "model.json",
        tmp_path / "logs",
        "--by",
        "segment",
        "--order",
        "file.position",
    ]
    playtype(*command, "-o", tmp_path / "local.parquet")
    playtype(*command, "-o", tmp_path / "cluster.parquet", "--engine", "spark", "--master", MASTER)
    assert (tmp_path / "cluster.parquet/_SUCCESS").exists()
    cluster = pd.read_parquet(tmp_path / "cluster.parquet").sort_values(
        "player", kind="stable", ignore_index=True
    )
    pd.testing.assert_frame_equal(cluster, pd.read_parquet(tmp_path / "local.parquet"), check_exact=True)


def test_mistakes_are_named(spark, tmp_path):
    with pytest.raises(PlaytypeError, match="absent"):
        Study.from_files(tmp_path / "absent.csv", engine="spark").features()
    (tmp_path / "log.csv").write_text("player,event,x\na,jump,1\nb,run,2,3\n")
    with pytest.raises(PlaytypeError, match="Spark"):
        Study.from_files(tmp_path / "log.csv", engine="spark").features()
