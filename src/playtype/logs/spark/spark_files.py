"""Parquet, CSV and JSON Lines files, as a Spark frame of raw columns."""

import os
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from playtype.common.errors import PlaytypeError
from playtype.logs.formats.header import find_separator
from playtype.logs.formats.source import RECORD, ROW, numbered
from playtype.logs.mapping.positions import path_fields, placed
from playtype.logs.spark.spark_log import SparkLog, spark_errors
from playtype.study.schema import LogMapping

_FILE, _BLOCK = "$file", "$block"
_KINDS = {
    ".parquet": "parquet",
    ".csv": "csv",
    ".tsv": "csv",
    ".jsonl": "lines",
    ".ndjson": "lines",
    ".json": "lines",
}


def open_on_spark(source: Any, mapping: LogMapping, master: str | None, ignore: Iterable[Path]) -> SparkLog:
    """A Spark frame, or paths that every executor can read."""
    if isinstance(source, list):
        with spark_errors():
            spark = _session(master)
            files = _files(spark, source, ignore)
            numbers = {_path(uri): number for number, uri in enumerate(files)}
            return SparkLog(_rows(spark, files), mapping, partial(_placed, numbers))
    if not isinstance(source, DataFrame):
        raise PlaytypeError(
            "The spark engine takes files or a Spark frame. Other frames use the local engine."
        )
    return SparkLog(source.withColumn(ROW, sql.monotonically_increasing_id()), mapping, _numbered)


def _numbered(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    return (placed(table, 0, {}) for table in tables)


def _session(master: str | None) -> SparkSession:
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # Only Arrow is exchanged.
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    options: dict[str, Any] = {
        "spark.ui.showConsoleProgress": sys.stderr.isatty(),
        "spark.log.level": "ERROR",
    }
    # Without this, even a small log is kept as 200 partitions.
    options["spark.sql.optimizer.canChangeCachedPlanOutputPartitioning"] = True
    if master:
        options["spark.master"] = master
    if (master and master.startswith("local")) or not (master or "SPARK_HOME" in os.environ):
        options |= {
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": False,
        }
    return SparkSession.builder.appName("playtype").config(map=options).getOrCreate()


def _files(spark: SparkSession, places: Sequence[str | Path], ignore: Iterable[Path]) -> list[str]:
    skipped = {path.absolute().as_posix() for path in ignore}
    listed = spark.read.format("binaryFile").option("recursiveFileLookup", True).load([*map(str, places)])
    files = sorted(
        (uri for uri in listed.inputFiles() if _kind(uri) and str(_path(uri)) not in skipped), key=_path
    )
    if len(kinds := set(map(_kind, files))) != 1:
        raise PlaytypeError(
            f"With Spark, the logs must be all Parquet, all CSV or all JSON Lines, and named so; {places[0]}"
            f" has {' and '.join(sorted(map(str, kinds))) or 'none of these'}."
        )
    return files


def _path(uri: str) -> PurePosixPath:
    return PurePosixPath("/" + unquote(uri).partition(":")[2].lstrip("/"))


def _kind(uri: str) -> str | None:
    return _KINDS.get(PurePosixPath(uri.lower().removesuffix(".gz")).suffix)


def _rows(spark: SparkSession, files: list[str]) -> DataFrame:
    """The raw columns, with each row's file and what tells its place in it."""
    kind, paths = _kind(files[0]), [*map(unquote, files)]
    origin = (
        "*",
        sql.col("_metadata.file_path").alias(_FILE),
        sql.col("_metadata.file_block_start").alias(_BLOCK),
    )
    if kind == "parquet":
        return (
            spark.read.option("mergeSchema", True)
            .parquet(*paths)
            .select(*origin, sql.col("_metadata.row_index").alias(ROW))
        )
    lines = spark.read.text(paths).select(*origin).where("trim(value) <> ''")
    if kind == "lines":
        return lines.withColumnRenamed("value", RECORD)
    # Spark reads columns by their place, so files whose headers differ are read apart.
    by_header = defaultdict(list)
    for uri, header in sorted(
        lines.where(sql.col(_BLOCK) == 0).groupBy(_FILE).agg(sql.first("value")).collect()
    ):
        by_header[header].append(unquote(uri))
    options: dict[str, Any] = {"header": True, "escape": '"', "multiLine": True, "mode": "FAILFAST"}
    frames = [
        spark.read.csv(group, sep=find_separator([header]), **options).select(*origin)
        for header, group in by_header.items()
    ]
    return reduce(lambda one, other: one.unionByName(other, allowMissingColumns=True), frames or [lines])


def _placed(numbers: dict[PurePosixPath, int], tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Give rows their positions with files sorted by name, whatever order Spark reads them in."""
    done: Counter[tuple[str, int]] = Counter()
    for table in tables:
        files, blocks = table[_FILE].combine_chunks().dictionary_encode(), table[_BLOCK].to_numpy()
        starts = np.flatnonzero(
            np.diff(files.indices.to_numpy(), prepend=-1) | np.diff(blocks, prepend=0)
        ).tolist()
        for start, end in pairwise([*starts, len(table)]):
            key = files[start].as_py(), int(blocks[start])
            path, piece = _path(key[0]), table[start:end].drop_columns([_FILE, _BLOCK])
            if ROW not in piece.column_names:
                # A block of text has fewer rows than bytes, so counting from its first byte keeps the order.
                piece = numbered(piece, key[1] + done[key])
                done[key] += len(piece)
            yield placed(
                piece, numbers[path], path_fields(path.with_suffix("") if path.suffix == ".gz" else path)
            )
