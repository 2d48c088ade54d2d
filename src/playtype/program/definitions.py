"""Everything in a study that compiles into the program, and so holds live and in exports too."""

from collections.abc import Collection

from pydantic import Field
from sqlglot import Dialect, exp, parse_one

from playtype.program.check import FieldType
from playtype.program.syntax import ExpressionError, escape_pattern
from playtype.study.schema import FeatureSettings, Section, StudySettings


class Definitions(Section):
    where: str | None = None
    context: str | None = None
    idle_gap: float = Field(default=1800, gt=0)
    first_segments: int | None = Field(default=None, gt=0)
    first_seconds: float | None = Field(default=None, gt=0)
    fields: dict[str, str] = {}
    features: dict[str, FeatureSettings] = {}
    types: dict[str, FieldType] = {}
    """Fields' types, kept from a whole study for when only some of its features remain."""


def definitions_of(study: StudySettings) -> Definitions:
    """Returns the study's own definitions, with each category written as a feature."""
    both = sorted(study.categories.keys() & study.features.keys())
    if both:
        raise ExpressionError(f"{both[0]!r} is both a category and a feature. Rename one of them.")
    categories = {name: _category(name, patterns) for name, patterns in study.categories.items()}
    return Definitions(
        where=study.log.where,
        context=study.log.context,
        idle_gap=study.log.idle_gap,
        first_segments=study.analysis.first_segments,
        first_seconds=study.analysis.first_seconds,
        fields=study.fields,
        features=categories | study.features,
    )


def for_anyone(where: str | None, id_columns: Collection[str]) -> str | None:
    """Drops from ``where`` the tests that name players. They choose a study's people, not its events.

    >>> for_anyone("player not in ('ann', 'bo') and version >= 3", ["player"])
    'version >= 3'
    """
    if where is None:
        return None
    whole = parse_one(where, read="duckdb").unnest()
    tests = list(whole.flatten()) if isinstance(whole, exp.And) else [whole]

    def names_someone(test: exp.Expr) -> bool:
        ids = (c for c in test.find_all(exp.Column) if ".".join(p.name for p in c.parts) in id_columns)
        return any((c.find_ancestor(exp.Predicate) or c).find(exp.Literal) for c in ids)

    general = [test for test in tests if not names_someone(test)]
    if len(general) == len(tests):
        return where
    return exp.and_(*general).sql("duckdb") if general else None


def quoted(text: str) -> str:
    """Writes ``text`` as a literal of the feature language."""
    return exp.Literal.string(text).sql("duckdb")


def field_reference(name: str) -> str:
    """Writes a field's name as an expression must write it."""
    keywords = Dialect.get_or_raise("duckdb").tokenizer_class.KEYWORDS
    parts = (exp.to_identifier(part, quoted=part.upper() in keywords or None) for part in name.split("."))
    return ".".join(part.sql("duckdb") for part in parts)


def event_test(pattern: str) -> str:
    """Writes a test for the event names that match ``pattern``, in which ``*`` is a wildcard."""
    if "*" not in pattern:
        return f"event = {quoted(pattern)}"
    return like_test(like_pattern(pattern))


def like_pattern(pattern: str) -> str:
    """Turns a pattern whose wildcard is ``*`` into one for ``like``."""
    return "%".join(map(escape_pattern, pattern.split("*")))


def like_test(pattern: str) -> str:
    escape = " escape '\\'" if "\\" in pattern else ""
    return f"event like {quoted(pattern)}{escape}"


def _category(name: str, patterns: list[str]) -> FeatureSettings:
    """Writes Li et al.'s category: its events' count, divided by its number of types."""
    patterns = list(dict.fromkeys(pattern.strip() for pattern in patterns))
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
    if not wanted:
        raise ExpressionError(f"categories.{name} includes no event. List some, or '*' for all.")
    test = " or ".join(map(event_test, wanted))
    unwanted = [pattern[1:].strip() for pattern in patterns if pattern.startswith("!")]
    if unwanted:
        test = f"({test}) and not ({' or '.join(map(event_test, unwanted))})"
    expr = f"count_if({test}) / {len(wanted)}" if len(wanted) > 1 else f"count_if({test})"
    return FeatureSettings(expr=expr, text=f"{name.replace('_', ' ')} actions")
