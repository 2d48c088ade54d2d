"""The same step on a cluster of two executors gives the local engine's results."""

import json
import re
import sys

import generated
import numpy as np
import pandas as pd
import pytest
from commands import playtype
from logfiles import write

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


def csv_log(good, *bad_rows):
    rows = [f"p{number % 3},run,{number},1" for number in range(good)]
    return "\n".join(["player,event,time,x", *rows, *bad_rows, ""])


def statement(number, verb="played", target="game", actor="a"):
    fields = {"actor": {"name": actor}, "verb": {"id": verb}, "object": {"id": target}}
    return json.dumps({"id": f"s{number}", "x": 1, **fields}) + "\n"


NO_PLAYER, NO_NUMBER = ",run,1,1", "p1,run,1,lots"
VOIDING = [statement(number) for number in (0, 1, 2, 3, 3, 3)]
VOIDING += [statement(10 + number, "voided", f"s{number}") for number in range(3)]


def account_or_refusal(folder, engine):
    """Without the examples, since Spark cannot find a row's line."""
    try:
        account = measure(
            Study.from_files(folder, features={"total": "sum(x)"}, engine=engine)._inputs
        ).account
    except PlaytypeError as error:
        return re.sub(" The first is .*", "", str(error))
    return account | {"first_left_out": None}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param(
            {"a.csv": csv_log(40, *[NO_NUMBER] * 8, NO_PLAYER)},
            {"x is not a number": 8, "no player id": 1},
            id="under the limit",
        ),
        pytest.param({"a.csv": csv_log(6, *[NO_PLAYER] * 4)}, {"no player id": 4}, id="a few in a small log"),
        pytest.param(
            {"a.csv": csv_log(20, *[NO_NUMBER] * 8, NO_PLAYER)},
            r"9 of the 29 events in .*a\.csv .*x is not a number\.\nMend the values",
            id="over the limit",
        ),
        pytest.param(
            {"a.csv": csv_log(100), "b.csv": csv_log(4, *[NO_PLAYER] * 6), "c.csv": csv_log(100)},
            r"6 of the 10 events in .*b\.csv .*no player id\.\nThe player is read from 'player'",
            id="one bad file",
        ),
        pytest.param(
            {"a.jsonl": "".join(VOIDING) + "Debug: hello\n"},
            {
                "no player id": 0,
                "not a JSON object": 1,
                "repeated id": 2,
                "voided by another event": 3,
                "voids another event": 3,
            },
            id="harmless reasons",
        ),
    ],
)
def test_both_engines_leave_out_the_same(spark, tmp_path, files, expected):
    for name, text in files.items():
        write(tmp_path / name, text)
    local, cluster = (account_or_refusal(tmp_path, engine) for engine in ("local", "spark"))
    assert cluster == local
    if isinstance(expected, str):
        assert re.match(expected, local)
    else:
        assert local["left_out"] == expected


def test_an_error_on_an_executor_keeps_its_message(spark):
    from playtype.logs.spark.spark_log import spark_errors

    def refuse(batches):
        raise PlaytypeError("Mend the log.")

    with pytest.raises(PlaytypeError, match=r"^Spark failed: Mend the log\.$"), spark_errors():
        spark.range(1, numPartitions=1).mapInArrow(refuse, "id long").collect()


def test_a_frame_of_many_partitions_is_one_source(spark):
    """From the 129th partition on, a row's number reaches the bits of a position that number the file."""
    rows = spark.range(130, numPartitions=130).selectExpr("if(id < 100, 'a', null) as player", "'e' as event")
    with pytest.raises(PlaytypeError, match="30 of the 130 events in the data frame"):
        Study.from_events(rows, features={"events": "count(*)"}).features()


def test_mistakes_are_named(spark, tmp_path):
    with pytest.raises(PlaytypeError, match="absent"):
        Study.from_files(tmp_path / "absent.csv", engine="spark").features()
    (tmp_path / "log.csv").write_text("player,event,x\na,jump,1\nb,run,2,3\n")
    with pytest.raises(PlaytypeError, match="Spark"):
        Study.from_files(tmp_path / "log.csv", engine="spark").features()
