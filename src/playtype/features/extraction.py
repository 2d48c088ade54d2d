"""From a log to its segments' features, with an account of every event."""

from collections.abc import Callable, Collection, Container, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.common.progress import logger, working
from playtype.features.automatic.census import Census
from playtype.features.automatic.proposal import candidate_fields, propose
from playtype.features.engine.runner import Runner, Segments, Tally, fields_read
from playtype.logs.batch import Batch
from playtype.logs.casts import as_name
from playtype.logs.log import Events, Log, UnknownField
from playtype.program.check import BUILT_IN
from playtype.program.compiler import PLAYER_COUNTS, Program, compile_program
from playtype.study.schema import FeatureSettings

if TYPE_CHECKING:
    from playtype.logs.spark.spark_log import SparkEvents, SparkLog

AnyLog: TypeAlias = "Log | SparkLog"
AnyEvents: TypeAlias = "Events | SparkEvents"
Result = TypeVar("Result")


class Extraction:
    """A program and the events that it runs over."""

    def __init__(
        self, program: Program, events: AnyEvents, required: Sequence[str], notices: list[str]
    ) -> None:
        self.program, self.events = program, events
        self._required, self._notices = required, notices
        self.account: dict[str, Any] = {}
        """What was read and left out; filled in at the end of ``each``."""

    def job(
        self, work: Callable[[Segments], Result], each_visit: bool
    ) -> Callable[[Iterator[Batch]], Iterator[Result | Tally]]:
        """A function from batches to results, with a tally after each. It can be sent to a cluster."""
        program, size, required = self.program, self.events.count, self._required

        def run(batches: Iterator[Batch]) -> Iterator[Result | Tally]:
            runner = Runner(program, size, required)
            for batch in batches:
                yield from map(work, runner.segments([batch], each_visit=each_visit))
                yield runner.take_tally()

        return run

    def each(self, work: Callable[[Segments], Result], *, each_visit: bool = False) -> Iterator[Result]:
        """What ``work`` makes of the segments, a few players at a time."""
        tally = Tally()
        yield from _tallied(self.events, self.job(work, each_visit), tally, "Computing features")
        events, definitions = self.events, self.program.definitions
        left_out = {**events.left_out, **tally.left_out}
        for reason, count in left_out.items():
            players = f" and {tally.players_left_out[reason]:,} players" * bool(
                tally.players_left_out[reason]
            )
            example = f" The first is in {events.examples[reason]}" if reason in events.examples else ""
            if count:
                logger.info(f"Left out {count:,} event{'s' * (count > 1)}{players}: {reason}.{example}")
        windowed = definitions.first_segments or definitions.first_seconds
        self.account = {
            **tally.used,
            "left_out": left_out,
            "first_left_out": events.places,
            "players_left_out": dict(+tally.players_left_out),
            "window_covers_all_play": tally.used["players"] - tally.cut_short if windowed else None,
            "session_order": events.session_order,
            "timed": bool(events.timed),
            "notices": self._notices,
        }


def _tallied(
    events: AnyEvents, job: Callable[[Iterator[Batch]], Iterator[Result | Tally]], total: Tally, doing: str
) -> Iterator[Result]:
    """The job's results. Its tallies are added to ``total``."""
    with working(doing, events.count) as advance:
        for result in job(events.batches()) if isinstance(events, Events) else events.apply(job):
            if isinstance(result, Tally):
                total.add(result)
                advance(result.taken)
            else:
                yield result
    if total.taken == total.left_out.total():
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in total.left_out.items())
        raise PlaytypeError(
            f"No events are left to analyse ({reasons}). Check where and required_segments against the log."
        )


@contextmanager
def extracting(
    log: AnyLog,
    program: Program,
    *,
    automatic: bool = False,
    exclude: Sequence[str] = (),
    required: Sequence[str] = (),
    answers: Container[str] = (),
) -> Iterator[Extraction]:
    """Read what the program needs; with ``automatic``, also choose features and add them to it.

    Fields whose names, in lower case, are among the ``answers`` get no automatic features.
    """
    required = [as_name(name) or name for name in required]
    numbers, texts = fields_read(program)
    samples = log.fields() if automatic else {}
    candidates = [name for name in candidate_fields(samples, program.definitions) if name not in texts]
    for name in [name for name in candidates if name.rpartition(".")[2].casefold() in answers]:
        logger.info(f"The field {name!r} gets no automatic features: the label or the outcome has its name.")
        candidates.remove(name)
    try:
        events = log.read(numbers, texts, optional=[name for name in candidates if name not in numbers])
    except UnknownField as error:
        if error.field not in program.first_use:
            raise
        raise program.first_use[error.field].error(f"{error}{_other_names(program, error.field)}") from None
    with events:
        _check_clock(program, events)
        definitions, notices = program.definitions, list(events.notices)
        if automatic:
            usable = [name for name in candidates if name not in events.unusable]
            proposal = propose(_census(program, events, usable, required), definitions, samples)
            added = {
                "fields": definitions.fields | proposal.fields,
                "features": definitions.features | proposal.features,
            }
            definitions, notices = definitions.model_copy(update=added), notices + proposal.notices
        for notice in notices:
            logger.warning(notice)
        warn_of_unused([p for p in exclude if "@" not in p], [*definitions.features, *PLAYER_COUNTS])
        if automatic or exclude:
            features = {name: f for name, f in definitions.features.items() if not is_excluded(name, exclude)}
            program = compile_program(definitions.model_copy(update={"features": features}))
        yield Extraction(program, events, required, notices)


def is_excluded(name: str, patterns: Sequence[str]) -> bool:
    return any(name == pattern or fnmatchcase(name.casefold(), pattern.casefold()) for pattern in patterns)


def warn_of_unused(patterns: Sequence[str], names: Collection[str]) -> None:
    """A typo in ``exclude`` would leave in the very feature that it was to keep out."""
    for pattern in patterns:
        if not any(is_excluded(name, [pattern]) for name in names):
            logger.warning(f"analysis.exclude: {pattern!r} matches no feature.{did_you_mean(pattern, names)}")


def _census(program: Program, events: AnyEvents, fields: list[str], required: Sequence[str]) -> Census:
    probe = {"features": {"pauses": FeatureSettings(expr="count(gap)")}, "types": program.types}
    probing, size = compile_program(program.definitions.model_copy(update=probe)), events.count

    def count(batches: Iterator[Batch]) -> Iterator[Census | Tally]:
        runner, census = Runner(probing, size, required), Census(fields, size)
        for batch in batches:
            if len(accepted := runner.accepted(batch)):
                census.take(accepted, runner.counted(accepted))
            yield runner.take_tally()
        yield census

    whole = Census(fields, size)
    for part in _tallied(events, count, Tally(), "Choosing features"):
        whole.add(part)
    return whole


def _other_names(program: Program, field: str) -> str:
    if field in program.definitions.features:
        return f" {field!r} is a feature, and expressions can use only fields."
    return did_you_mean(field, [*program.definitions.fields, *BUILT_IN]).replace("Did", "Or did")


def _check_clock(program: Program, events: AnyEvents) -> None:
    """Without times, anything that rests on them would be silently missing or zero."""
    if events.timed or not any(node.value == "time" for node in program.inputs):
        return
    message = "the log has no times. Name their column with time under [log], or with --time."
    if term := program.first_use.get("time") or program.first_use.get("gap"):
        raise term.error(f"{term.value} is used, but {message}")
    raise PlaytypeError(f"first_seconds or seconds_since is used, but {message}")
