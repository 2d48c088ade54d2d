"""From a log to its segments' features, with an account of every event."""

from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.common.progress import logger, working
from playtype.common.text import counted
from playtype.events.field_paths import UnknownField
from playtype.features.account import Account
from playtype.features.automatic.census import Census
from playtype.features.automatic.families import add_families
from playtype.features.automatic.measurements import candidate_fields
from playtype.features.automatic.proposal import Proposal
from playtype.features.engine.runner import Runner, Segments, Tally, fields_read
from playtype.logs.batch import Batch
from playtype.logs.casts import as_name
from playtype.logs.log import Log
from playtype.logs.stored_events import Events
from playtype.program.check import BUILT_IN
from playtype.program.compiler import PLAYER_COUNTS, Program, compile_program
from playtype.study.schema import AnalysisSettings, FeatureSettings

if TYPE_CHECKING:
    from playtype.logs.spark.spark_log import SparkEvents, SparkLog

AnyLog: TypeAlias = "Log | SparkLog"
AnyEvents: TypeAlias = "Events | SparkEvents"
Result = TypeVar("Result")


class Extraction:
    """A program and the events that it runs over."""

    account: Account  # Filled in at the end of ``each``.

    def __init__(
        self, program: Program, events: AnyEvents, required: Sequence[str], notices: list[str]
    ) -> None:
        self.program, self.events = program, events
        self._required, self._notices = required, notices

    def job(
        self, work: Callable[[Segments], Result], each_visit: bool
    ) -> Callable[[Iterator[Batch]], Iterator[Result | Tally]]:
        """Makes a function from batches to results, with a tally after each. It can go to a cluster."""
        program, size, required = self.program, self.events.count, self._required

        def run(batches: Iterator[Batch]) -> Iterator[Result | Tally]:
            runner = Runner(program, size, required)
            for batch in batches:
                yield from map(work, runner.segments([batch], each_visit=each_visit))
                yield runner.take_tally()

        return run

    def each(self, work: Callable[[Segments], Result], *, each_visit: bool = False) -> Iterator[Result]:
        """Yields what ``work`` makes of the segments, a few players at a time."""
        tally = Tally()
        yield from _tallied(self.events, self.job(work, each_visit), tally, "Computing features")
        events, definitions = self.events, self.program.definitions
        left_out = {**events.left_out, **tally.left_out}
        for reason in filter(left_out.get, left_out):
            lost = counted(left_out[reason], "event")
            if tally.players_left_out[reason]:
                lost += f" and {tally.players_left_out[reason]:,} players"
            example = f" The first is in {events.examples[reason]}" if reason in events.examples else ""
            logger.info(f"Left out {lost}: {reason}.{example}")
        windowed = definitions.first_segments or definitions.first_seconds
        self.account = Account(
            events=tally.used["events"],
            players=tally.used["players"],
            sessions=tally.used["sessions"],
            segments=tally.used["segments"],
            left_out=left_out,
            first_left_out=events.places,
            players_left_out=dict(+tally.players_left_out),
            window_covers_all_play=tally.used["players"] - tally.cut_short if windowed else None,
            session_order=events.session_order,
            timed=bool(events.timed),
            notices=self._notices,
        )


def _tallied(
    events: AnyEvents, job: Callable[[Iterator[Batch]], Iterator[Result | Tally]], total: Tally, doing: str
) -> Iterator[Result]:
    """Yields the job's results, and adds its tallies to ``total``."""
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
    log: AnyLog, program: Program, analysis: AnalysisSettings, answers: Container[str]
) -> Iterator[Extraction]:
    """Reads what the program needs and, if the study is to have automatic features, adds them to it.

    Fields whose names, in lower case, are among the ``answers`` get no automatic features.
    """
    automatic = not program.terms if analysis.auto is None else analysis.auto
    required, exclude = [as_name(name) or name for name in analysis.required_segments], analysis.exclude
    numbers, texts = fields_read(program)
    logged = log.fields() if automatic else {}
    candidates = [name for name in _measurable(logged, program, answers) if name not in texts]
    try:
        events = log.read(numbers, texts, optional=[name for name in candidates if name not in numbers])
    except UnknownField as error:
        if error.field not in program.first_use:
            raise
        raise program.first_use[error.field].error(f"{error}{_other_names(program, error.field)}") from None
    with events:
        _check_clock(program, events)
        own, proposal = program.definitions, Proposal(program.definitions, logged)
        if automatic:
            usable = [name for name in candidates if name not in events.unusable]
            add_families(proposal, _census(program, events, usable, required))
        features, notices = own.features | proposal.features, [*events.notices, *proposal.notices]
        for notice in notices:
            logger.warning(notice)
        warn_of_unused([pattern for pattern in exclude if "@" not in pattern], [*features, *PLAYER_COUNTS])
        if automatic or exclude:
            kept = {name: feature for name, feature in features.items() if not is_excluded(name, exclude)}
            program = compile_program(own.replace(features=kept, fields=own.fields | proposal.fields))
        yield Extraction(program, events, required, notices)


def _measurable(logged: Mapping[str, bool], program: Program, answers: Container[str]) -> Iterator[str]:
    for name in candidate_fields((name for name in logged if logged[name]), program.definitions):
        if name.rpartition(".")[2].casefold() in answers:
            logger.info(
                f"The field {name!r} gets no automatic features: the label or the outcome has its name."
            )
        else:
            yield name


def is_excluded(name: str, patterns: Sequence[str]) -> bool:
    return any(name == pattern or fnmatchcase(name.casefold(), pattern.casefold()) for pattern in patterns)


def warn_of_unused(patterns: Sequence[str], names: Collection[str]) -> None:
    """Warns of a pattern that excludes nothing: a typo would leave in the feature it was to keep out."""
    for pattern in patterns:
        if not any(is_excluded(name, [pattern]) for name in names):
            logger.warning(f"analysis.exclude: {pattern!r} matches no feature.{did_you_mean(pattern, names)}")


def _census(program: Program, events: AnyEvents, fields: list[str], required: Sequence[str]) -> Census:
    """Takes a census of the events that the program accepts. The probe makes it work out ``gap``."""
    probe = {"pauses": FeatureSettings(expr="count(gap)")}
    probing = compile_program(program.definitions.replace(features=probe, types=program.types))
    size = events.count

    def count(batches: Iterator[Batch]) -> Iterator[Census | Tally]:
        runner, census = Runner(probing, size, required), Census(fields, size)
        for batch in batches:
            accepted = runner.accepted(batch)
            if len(accepted):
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
    """Refuses a program that needs times where the log has none: it would give zeros in silence."""
    if events.timed or not any(node.value == "time" for node in program.inputs):
        return
    message = "the log has no times. Name their column with time under [log], or with --time."
    term = program.first_use.get("time") or program.first_use.get("gap")
    if term:
        raise term.error(f"{term.value} is used, but {message}")
    raise PlaytypeError(f"first_seconds or seconds_since is used, but {message}")
