"""A log that Spark holds. The mapping and the ordering are the local ones, run on the executors."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from py4j.protocol import Py4JJavaError
from pyspark import cloudpickle
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from playtype.common.errors import PlaytypeError
from playtype.events.field_paths import listing
from playtype.logs import casts
from playtype.logs.batch import Batch
from playtype.logs.formats.frames import Frame
from playtype.logs.formats.source import RECORD
from playtype.logs.left_out import EventAccount, TableSummary
from playtype.logs.log import Log
from playtype.logs.mapping.mapper import POSITION, Mapper
from playtype.logs.mapping.positions import merge_small
from playtype.logs.ordering.event_store import BATCH_EVENTS, to_batches
from playtype.study.schema import LogMapping

_SAMPLE_ROWS = 30_000
Step = Callable[[Iterable[pa.Table]], Iterator[pa.Table]]
Job = Callable[[Iterator[Batch]], Iterator[Any]]
Work = Callable[[Iterator[Batch], Counter[str]], Iterator[pa.Table]]  # also given the count of repeats


@contextmanager
def spark_errors() -> Iterator[None]:
    """Raises Spark's errors as PlaytypeError, cut down from stack traces to their causes."""
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        lines = str(error).strip().splitlines()
        # Java names a cause after "Caused by", and an executor's Python names our errors by their module.
        causes = [line.partition(": ")[2] for line in lines if line.startswith(("Caused by", "playtype."))]
        raise PlaytypeError("Spark failed: " + " ".join(dict.fromkeys(causes or lines[:1]))[:1000]) from error


def _map_tables(frame: DataFrame, work: Step, schema: pa.Schema) -> DataFrame:
    """Runs ``mapInArrow`` under plain column names, since it fails on a name with a dot in it."""
    names = frame.columns

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for table in work(pa.table(batch).rename_columns(names) for batch in batches):
            yield from table.to_batches()

    return frame.toDF(*(f"column{n}" for n in range(len(names)))).mapInArrow(run, from_arrow_schema(schema))


class _FirstRows(Frame):
    """The sample of a log on Spark, which messages call by the log's name."""

    def __init__(self, table: pa.Table, name: str) -> None:
        super().__init__(table)
        self.has_header = RECORD not in table.column_names
        self._log_name = name

    def __str__(self) -> str:
        return self._log_name


class SparkLog:
    """Offers what a ``Log`` does. Its columns are recognised from its first rows.

    ``place`` gives each table of the frame its rows' positions, from columns whose names start with ``$``.
    """

    def __init__(self, frame: DataFrame, file_names: list[str], mapping: LogMapping, place: Step) -> None:
        self.files = frame.inputFiles()
        self._frame, self._file_names, self._place = frame, file_names, place
        with spark_errors():
            first = frame.limit(_SAMPLE_ROWS).toArrow()
        if not len(first):
            raise PlaytypeError("There are no events in the log: it is empty.")
        self._sample = pa.concat_tables(place([first]))
        self._local = Log([_FirstRows(self._sample.drop_columns(POSITION), listing(file_names, 3))], mapping)
        self.mapping, self.fields = self._local.mapping, self._local.fields

    def read(
        self, numbers: Iterable[str] = (), texts: Iterable[str] = (), optional: Iterable[str] = ()
    ) -> "SparkEvents":
        mapper = self._local.mapper(numbers, texts, optional)
        place = self._place  # the executors can be sent this, but not self
        columns = self._frame.columns
        wanted = {*mapper.pick(columns), *(name for name in columns if name.startswith("$"))}
        raw = self._frame.select(*(f"`{name.replace('`', '``')}`" for name in columns if name in wanted))
        schema = _uniform_schema(mapper.map(self._sample).events.schema)
        rows = _map_tables(raw, lambda tables: _map_and_summarise(mapper, schema, place(tables)), schema)
        rows = rows.repartition("player").sortWithinPartitions("player", "position")
        events = SparkEvents(rows, self._file_names, mapper, self._local.clock)
        try:
            events.load()
            self._local.check_seen(mapper, events.seen)
            events.check()
        except BaseException:
            events.__exit__()
            raise
        return events


def _uniform_schema(schema: pa.Schema) -> pa.Schema:
    """Returns types that are the same for every table, and a column for the tables' summaries."""
    types = {field.name: pa.string() if casts.is_text(field.type) else pa.float64() for field in schema}
    types |= {name: pa.int64() for name in ("position", "id") if name in types}
    return pa.schema(types | {"summary": pa.binary()})


def _map_and_summarise(mapper: Mapper, schema: pa.Schema, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Yields each table's events, and then one row with its summary, placed where the table starts."""
    for table in merge_small(tables):
        mapped = mapper.map(table)
        blank = pa.nulls(len(mapped.events), pa.binary())
        yield mapped.events.append_column("summary", blank).cast(schema, safe=False)
        summary = cloudpickle.dumps(TableSummary.of(mapped))
        yield pa.Table.from_pylist([{"summary": summary, "position": table[POSITION][0].as_py()}], schema)


class SparkEvents(EventAccount):
    """Offers what ``Events`` does, but that a job goes to the batches instead of the batches to the job.

    Repeated and voided events move from ``count`` to ``left_out`` once a job has been applied.
    """

    def __init__(self, rows: DataFrame, file_names: list[str], mapper: Mapper, clock: bool) -> None:
        super().__init__(file_names, mapper, clock)
        self._rows = rows.persist()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._rows.unpersist()

    def load(self) -> None:
        """Maps the log on the executors, and adds up what they found."""
        for (summary,) in _results(self._rows.select("summary").dropna()):
            self._add(cloudpickle.loads(summary))

    def check(self) -> None:
        """Checks that enough of the log is usable, and completes the account."""
        self._check_share()
        self._check_any_kept()
        self.notices += self._mapping_notices()

    def apply(self, job: Job) -> Iterator[Any]:
        """Runs the job on each partition, and brings what it yields to the driver."""
        schema = pa.schema({"result": pa.binary(), "repeats": pa.string()})

        def pickled(batches: Iterator[Batch], repeats: Counter[str]) -> Iterator[pa.Table]:
            for result in job(batches):
                yield pa.Table.from_pylist([{"result": cloudpickle.dumps(result)}], schema)
            yield pa.Table.from_pylist([{"repeats": json.dumps(repeats)}], schema)

        repeats: Counter[str] = Counter()
        for result, counts in _results(self._each_partition(pickled, schema)):
            if result is None:
                repeats.update(json.loads(counts))
            else:
                yield cloudpickle.loads(result)
        self.left_out |= repeats
        self.count = self._kept.total() - repeats.total()

    def frame(self, job: Job, schema: pa.Schema) -> DataFrame:
        """Returns the tables that the job yields, worked out now and kept on the executors."""
        frame = self._each_partition(lambda batches, repeats: job(batches), schema).persist()
        with spark_errors():
            frame.count()
        return frame

    def _each_partition(self, work: Work, schema: pa.Schema) -> DataFrame:
        clock, voided = self._clock, np.concatenate(self._voided)

        def run(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
            repeats: Counter[str] = Counter()

            def batches() -> Iterator[Batch]:
                for table in _whole_players(tables):
                    ordered, left_out = to_batches(table, clock, voided)
                    repeats.update(left_out)
                    yield from ordered

            return work(batches(), repeats)

        return _map_tables(self._rows.where("summary is null").drop("summary"), run, schema)


def _results(frame: DataFrame) -> Iterator[Sequence[Any]]:
    with spark_errors():
        yield from frame.toLocalIterator(prefetchPartitions=True)


def _whole_players(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Regroups rows that are sorted by player into tables that split no player."""
    held: list[pa.Table] = []
    size = 0
    for table in filter(len, tables):
        last_begins = pc.index(table["player"], table["player"][-1]).as_py()
        size += len(table)
        if size >= BATCH_EVENTS and last_begins:
            yield pa.concat_tables([*held, table[:last_begins]]).combine_chunks()
            table = table[last_begins:]
            held, size = [], len(table)
        held.append(table)
    if held:
        yield pa.concat_tables(held).combine_chunks()
