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

from playtype.common.arrays import changes
from playtype.common.errors import PlaytypeError
from playtype.logs.formats.header import find_separator
from playtype.logs.formats.source import FAULT, RECORD, ROW, numbered
from playtype.logs.mapping.positions import add_positions, path_fields
from playtype.logs.reasons import NOT_JSON
from playtype.logs.spark.spark_log import SparkLog, spark_errors
from playtype.study.schema import LogMapping

_FILE, _BLOCK = "$file", "$block"
_KINDS = {"parquet": (".parquet",), "csv": (".csv", ".tsv"), "lines": (".jsonl", ".ndjson", ".json")}


def open_on_spark(source: Any, mapping: LogMapping, master: str | None, ignore: Iterable[Path]) -> SparkLog:
    """Opens a Spark frame, or paths that every executor can read."""
    if isinstance(source, list):
        with spark_errors():
            spark = _session(master)
            files = _list_files(spark, source, ignore)
            numbers = {_path(uri): number for number, uri in enumerate(files)}
            names = [str(_path(uri)) if uri.startswith("file:") else unquote(uri) for uri in files]
            return SparkLog(_read_rows(spark, files), names, mapping, partial(_place_in_files, numbers))
    if not isinstance(source, DataFrame):
        raise PlaytypeError(
            "The spark engine takes files or a Spark frame. Other frames use the local engine."
        )
    rows = source.withColumn(ROW, sql.monotonically_increasing_id())
    return SparkLog(rows, ["the data frame"], mapping, _place_in_frame)


def _place_in_frame(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    return (add_positions(table, 0, {}) for table in tables)


def _session(master: str | None) -> SparkSession:
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # Only Arrow is exchanged.
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    options: dict[str, Any] = {
        "spark.ui.showConsoleProgress": sys.stderr.isatty(),
        "spark.log.level": "ERROR",
        "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning": True,  # or a small log has 200 parts
    }
    if master:
        options["spark.master"] = master
    if (master and master.startswith("local")) or not (master or "SPARK_HOME" in os.environ):
        options["spark.driver.bindAddress"] = options["spark.driver.host"] = "127.0.0.1"
        options["spark.ui.enabled"] = False
    return SparkSession.builder.appName("playtype").config(map=options).getOrCreate()


def _list_files(spark: SparkSession, places: Sequence[str | Path], ignore: Iterable[Path]) -> list[str]:
    skipped = {path.absolute().as_posix() for path in ignore}
    listed = spark.read.format("binaryFile").option("recursiveFileLookup", True).load([*map(str, places)])
    files = [uri for uri in listed.inputFiles() if _kind(uri) and str(_path(uri)) not in skipped]
    kinds = set(map(_kind, files))
    if len(kinds) != 1:
        raise PlaytypeError(
            f"With Spark, the logs must be all Parquet, all CSV or all JSON Lines, and named so; {places[0]}"
            f" has {' and '.join(sorted(map(str, kinds))) or 'none of these'}."
        )
    return sorted(files, key=_path)


def _path(uri: str) -> PurePosixPath:
    return PurePosixPath("/" + unquote(uri).partition(":")[2].lstrip("/"))


def _kind(uri: str) -> str | None:
    suffix = PurePosixPath(uri.lower().removesuffix(".gz")).suffix
    return next((kind for kind, suffixes in _KINDS.items() if suffix in suffixes), None)


def _read_rows(spark: SparkSession, files: list[str]) -> DataFrame:
    """Reads the raw columns, with each row's file and what tells its place in it."""
    kind, paths = _kind(files[0]), [*map(unquote, files)]
    file = sql.col("_metadata.file_path").alias(_FILE)
    block = sql.col("_metadata.file_block_start").alias(_BLOCK)
    if kind == "parquet":
        row = sql.col("_metadata.row_index").alias(ROW)
        return spark.read.option("mergeSchema", True).parquet(*paths).select("*", file, block, row)
    lines = spark.read.text(paths).select("*", file, block).where("trim(value) <> ''")
    if kind == "lines":
        fault = sql.when(~sql.col("value").rlike(r"^\s*\{"), NOT_JSON.text)
        return lines.withColumn(FAULT, fault).withColumnRenamed("value", RECORD)
    # Spark reads columns by their place, so files whose headers differ are read apart.
    headers = lines.where(sql.col(_BLOCK) == 0).groupBy(_FILE).agg(sql.first("value")).collect()
    by_header = defaultdict(list)
    for uri, header in sorted(headers):
        by_header[header].append(unquote(uri))
    options: dict[str, Any] = {"header": True, "escape": '"', "multiLine": True, "mode": "FAILFAST"}
    frames = [
        spark.read.csv(group, sep=find_separator([header]), **options).select("*", file, block)
        for header, group in by_header.items()
    ]
    return reduce(lambda one, other: one.unionByName(other, allowMissingColumns=True), frames or [lines])


def _place_in_files(numbers: dict[PurePosixPath, int], tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Gives rows their positions with files sorted by name, whatever order Spark reads them in."""
    rows_done: Counter[tuple[PurePosixPath, int]] = Counter()
    for table in tables:
        files, blocks = table[_FILE].combine_chunks().dictionary_encode(), table[_BLOCK].to_numpy()
        starts = np.flatnonzero(changes(files.indices.to_numpy()) | changes(blocks)).tolist()
        for start, end in pairwise([*starts, len(table)]):
            path, block = _path(files[start].as_py()), int(blocks[start])
            piece = table[start:end].drop_columns([_FILE, _BLOCK])
            if ROW not in piece.column_names:
                # A block of text has fewer rows than bytes, so counting from its first byte keeps the order.
                piece = numbered(piece, block + rows_done[path, block])
                rows_done[path, block] += len(piece)
            uncompressed = path.with_suffix("") if path.suffix == ".gz" else path
            yield add_positions(piece, numbers[path], path_fields(uncompressed))
