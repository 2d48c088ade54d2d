"""Parquet, CSV and JSON Lines files, as a Spark frame of raw columns."""

import os
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from playtype.errors import PlaytypeError
from playtype.logs.layout import find_separator
from playtype.logs.mapper import POSITION
from playtype.logs.reading import ROW_BITS
from playtype.logs.source import RECORD
from playtype.logs.spark import SparkLog
from playtype.study.schema import LogMapping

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
        source = _read(_session(master), source, ignore)
    if not isinstance(source, DataFrame):
        raise PlaytypeError(
            "The spark engine takes files or a Spark frame. Other frames use the local engine."
        )
    return SparkLog(source, mapping)


def _session(master: str | None) -> SparkSession:
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # Only Arrow is exchanged.
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    options: dict[str, Any] = {
        "spark.ui.showConsoleProgress": sys.stderr.isatty(),
        "spark.log.level": "ERROR",
    }
    if master:
        options["spark.master"] = master
    if master and master.startswith("local") or not (master or "SPARK_HOME" in os.environ):
        options |= {
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": False,
        }
    try:
        return SparkSession.builder.appName("playtype").config(map=options).getOrCreate()
    except PySparkException as error:
        raise PlaytypeError(
            f"Cannot start Spark, which needs Java 17 or later and a valid --master: {error}"
        ) from None


def _read(spark: SparkSession, places: Sequence[str | Path], ignore: Iterable[Path]) -> DataFrame:
    """Each row has its position in the input, with files sorted by name, whatever order Spark reads them in."""
    skipped = {path.absolute().as_posix() for path in ignore}
    try:
        listed = spark.read.format("binaryFile").option("recursiveFileLookup", True).load([*map(str, places)])
        files = sorted(
            uri for uri in listed.inputFiles() if _kind(uri) and _path(uri).as_posix() not in skipped
        )
        if len(kinds := set(map(_kind, files))) != 1:
            raise PlaytypeError(
                f"With Spark, the logs must be all Parquet, all CSV or all JSON Lines, and named so; {places[0]}"
                f" has {' and '.join(sorted(map(str, kinds))) or 'none of these'}."
            )
        frame = _rows(spark, [unquote(uri) for uri in files], kinds.pop())
    except PySparkException as error:
        raise PlaytypeError(f"Spark cannot read {places[0]}: {str(error).splitlines()[0]}") from None
    frame = frame.select(
        "*",
        sql.col("_metadata.file_path").alias("$file"),
        sql.col("_metadata.file_block_start").alias("$block"),
    )
    if "parquet" in map(_kind, files[:1]):
        frame = frame.withColumn("$row", sql.col("_metadata.row_index"))
    empty = {
        "file.stem": sql.lit(""),
        "file.folder": sql.lit(""),
        "file.name": sql.lit(""),
        POSITION: sql.lit(0).cast("long"),
    }
    numbers = {_path(uri): number for number, uri in enumerate(files)}
    return frame.mapInArrow(
        partial(_placed, numbers), frame.drop("$file", "$block", "$row").withColumns(empty).schema
    )


def _path(uri: str) -> PurePosixPath:
    return PurePosixPath("/" + unquote(uri).partition(":")[2].lstrip("/"))


def _kind(uri: str) -> str | None:
    return _KINDS.get(PurePosixPath(uri.lower().removesuffix(".gz")).suffix)


def _rows(spark: SparkSession, files: list[str], kind: str | None) -> DataFrame:
    if kind == "parquet":
        return spark.read.option("mergeSchema", True).parquet(*files)
    if kind == "lines":
        return spark.read.text(files).where("trim(value) <> ''").withColumnRenamed("value", RECORD)
    separator = find_separator([line + "\n" for (line,) in spark.read.text(files[0]).take(100)])
    # A row of the wrong width, or a file with other columns, stops the run instead of being misread.
    return spark.read.csv(
        files, sep=separator, header=True, escape='"', multiLine=True, mode="FAILFAST", enforceSchema=False
    )


def _placed(numbers: dict[PurePosixPath, int], tables: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """A block of text has fewer rows than bytes, so counting from its first byte keeps the blocks in order."""
    done: Counter[tuple[str, int]] = Counter()
    for table in tables:
        files, blocks = table["$file"].dictionary_encode(), table["$block"].to_numpy()
        starts = np.flatnonzero(np.diff(files.indices.to_numpy(), prepend=-1) | np.diff(blocks, prepend=0))
        for start, end in zip(starts.tolist(), [*starts[1:].tolist(), len(table)], strict=False):
            key = files[start].as_py(), int(blocks[start])
            path, piece = _path(key[0]), table[start:end].drop_columns(["$file", "$block"])
            plain = path.with_suffix("") if path.suffix == ".gz" else path
            for name, text in (("stem", plain.stem), ("folder", plain.parent.name), ("name", plain.name)):
                piece = piece.append_column(f"file.{name}", pa.repeat(text, len(piece)))
            rows = np.arange(len(piece)) + key[1] + done[key]
            done[key] += len(piece)
            if "$row" in piece.column_names:
                rows, piece = piece["$row"].to_numpy(), piece.drop_columns(["$row"])
            yield piece.append_column(POSITION, pa.array((numbers[path] << ROW_BITS) + rows))
