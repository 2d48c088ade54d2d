"""From a log to its segments' features, with an account of every event."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from fnmatch import fnmatchcase
from typing import Any

from playtype.errors import PlaytypeError, did_you_mean
from playtype.features.automatic import candidate_fields, propose
from playtype.features.census import Census
from playtype.features.runner import INCOMPLETE, Runner, Segments, fields_read
from playtype.logs.log import Events, Log, UnknownField
from playtype.program.check import BUILT_IN
from playtype.program.compiler import Program, compile_program
from playtype.progress import logger, working
from playtype.study.schema import FeatureSettings


class Extraction:
    """A program and the events that it runs over."""

    def __init__(self, program: Program, events: Events, required: Sequence[str], notices: list[str]) -> None:
        self.program, self.events = program, events
        self._required, self._notices = required, notices
        self.account: dict[str, Any] = {}
        """What was read and left out; filled in once all segments have been taken."""

    def segments(self, *, each_visit: bool = False) -> Iterator[Segments]:
        runner = Runner(self.program, self.events.count, self._required)
        used: Counter[str] = Counter()
        with working("Computing features", self.events.count) as advance:
            for segments in runner.segments(self.events.batches(), each_visit=each_visit):
                used["events"] += int(segments.events.sum())
                used["players"] += len(segments.players)
                used["sessions"] += int(segments.opens_session.sum())
                used["segments"] += len(segments.events)
                advance(int(segments.events.sum()))
                yield segments
        if not used["events"]:
            raise _nothing_left(runner)
        for reason, count in runner.left_out.items():
            players = runner.players_left_out[reason]
            logger.info(f"Left out {count:,} events{f' and {players:,} players' * bool(players)}: {reason}.")
        definitions = self.program.definitions
        windowed = definitions.first_segments or definitions.first_seconds
        self.account = {
            **used,
            "left_out": {**self.events.left_out, **runner.left_out},
            "players_left_out": dict(+runner.players_left_out),
            "window_covers_all_play": used["players"] - runner.cut_short if windowed else None,
            "session_order": self.events.session_order,
            "timed": self.events.timed,
            "notices": [*self.events.notices, *self._notices],
        }


@contextmanager
def extracting(
    log: Log,
    program: Program,
    *,
    automatic: bool = False,
    exclude: Sequence[str] = (),
    required: Sequence[str] = (),
) -> Iterator[Extraction]:
    """Read what the program needs; with ``automatic``, also choose features and add them to it."""
    numbers, texts = fields_read(program)
    samples = log.fields() if automatic else {}
    candidates = [name for name in candidate_fields(samples, program.definitions) if name not in texts]
    try:
        events = log.read(numbers, texts, optional=[name for name in candidates if name not in numbers])
    except UnknownField as error:
        if error.field not in program.first_use:
            raise
        raise program.first_use[error.field].error(f"{error}{_other_names(program, error.field)}") from None
    with events:
        _check_clock(program, events)
        definitions, notices = program.definitions, []
        if automatic:
            usable = [name for name in candidates if name not in events.unusable]
            proposal = propose(_census(program, events, usable, required), definitions, samples)
            added = {
                "fields": definitions.fields | proposal.fields,
                "features": definitions.features | proposal.features,
            }
            definitions, notices = definitions.model_copy(update=added), proposal.notices
        for notice in notices:
            logger.warning(notice)
        if automatic or exclude:
            features = {name: f for name, f in definitions.features.items() if not is_excluded(name, exclude)}
            program = compile_program(definitions.model_copy(update={"features": features}))
        yield Extraction(program, events, required, notices)


def is_excluded(name: str, patterns: Sequence[str]) -> bool:
    return any(name == pattern or fnmatchcase(name.casefold(), pattern.casefold()) for pattern in patterns)


def _census(program: Program, events: Events, fields: list[str], required: Sequence[str]) -> Census:
    probe = program.definitions.model_copy(
        update={"features": {"pauses": FeatureSettings(expr="count(gap)")}, "types": program.types}
    )
    runner, census = Runner(compile_program(probe), events.count, required), Census(fields)
    with working("Choosing features", events.count) as advance:
        for batch in events.batches():
            if len(accepted := runner.accepted(batch)):
                census.add(accepted, runner.counted(accepted))
            advance(len(batch))
    if not census.players:
        raise _nothing_left(runner)
    return census


def _other_names(program: Program, field: str) -> str:
    if field in program.definitions.features:
        return f" {field!r} is a feature, and expressions can use only fields."
    return did_you_mean(field, [*program.definitions.fields, *BUILT_IN]).replace("Did", "Or did")


def _check_clock(program: Program, events: Events) -> None:
    """Without times, anything that rests on them would be silently missing or zero."""
    if events.timed or not any(node.value == "time" for node in program.inputs):
        return
    message = "the log has no times. Name their column with time under [log], or with --time."
    if term := program.first_use.get("time") or program.first_use.get("gap"):
        raise term.error(f"{term.value} is used, but {message}")
    raise PlaytypeError(f"first_seconds or seconds_since is used, but {message}")


def _nothing_left(runner: Runner) -> PlaytypeError:
    reasons = "; ".join(
        f"{count:,} {reason}" if reason != INCOMPLETE else f"{count:,} because {reason}"
        for reason, count in runner.left_out.items()
    )
    return PlaytypeError(
        f"No events are left to analyse ({reasons}). Check where and required_segments against the log."
    )
