"""A faulty definition is refused when it is compiled, with its key, its place and a likely fix."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playtype.common.errors import PlaytypeError
from playtype.events.values import as_text
from playtype.program.compiler import compile_program
from playtype.program.definitions import Definitions, field_reference, quoted
from playtype.program.runtime import like
from playtype.program.syntax import Source, parse


def compiled(expr, **more):
    return compile_program(Definitions(features={"speed": {"expr": expr}}, **more))


def refusal(expr, **more):
    with pytest.raises(PlaytypeError) as caught:
        compiled(expr, **more)
    return str(caught.value)


@pytest.mark.parametrize(
    ("expr", "character", "fix"),
    [
        ("count_if(x < lagg(x))", 14, "Did you mean 'lag'"),
        ("cout_if(x)", 1, "Did you mean 'count_if'"),
        ("median(x)", 1, "exp(avg(ln(x)))"),
        ("avg(lead(x))", 5, "Nothing can look ahead"),
        ("avg(length(code))", 5, "[log.columns]"),
        ("count_if(segment = 3)", 20, "Write '3'"),
        ("count_if(event > 'a')", 10, "text has no order"),
        ("avg(x) + count_if(x = 'far')", 23, "A number takes no quotes"),
        ("sum(event)", 5, "event is text"),
        ("last(event)", 1, "a feature must be a number"),
        ("avg(sum(x))", 5, "running_sum"),
        ("x + count(*)", 1, "avg(x)"),
        ("lag(count(*))", 1, "Put it in an aggregate"),
        ("avg(lag(x, n))", 12, "whole number from 1 to 1000"),
        ("avg(lag(x, 1001))", 12, "whole number from 1 to 1000"),
        ("min(x, y)", 5, "least"),
        ("sum(distinct x)", 1, "count(distinct x)"),
        ("count_if(event like item)", 21, "single quotes"),
        ("avg(x) filter (where", 16, "brackets"),
        ("count_if(event = 'jump)", 1, "never closed"),
        ("sum(x) over ()", 1, "running_sum"),
        ("(select 1)", 9, "not part of the feature language"),
        ("avg(x); drop table x", 1, "not part of the feature language"),
        ("avg(x * 1e999)", 9, "not a number"),
        ("", 1, "empty"),
    ],
)
def test_faults_in_a_feature(expr, character, fix):
    message = refusal(expr)
    assert f"features.speed, character {character}:" in message
    assert fix in message


def test_faults_in_fields_and_filters():
    assert "b -> a -> b" in refusal("avg(a)", fields={"a": "b + 1", "b": "lag(a)"})
    assert "fields.unused, character 1" in refusal("count(*)", fields={"unused": "avg(x)"})
    assert "where cannot look at earlier" in refusal("count(*)", where="late", fields={"late": "gap > 1"})
    assert "built in" in refusal("count(*)", fields={"time": "1"})


def test_limits_are_quick_refusals():
    assert "20,000 characters" in refusal("avg(x)" + " + 1" * 9000)
    assert "100 operations deep" in refusal("avg(x)" + " + 1" * 300)
    assert "depth" in refusal("avg(" + "(" * 3000 + "x" + ")" * 3001)
    chain = {f"f{n}": f"f{n + 1} + 1" for n in range(2000)}
    assert "100 operations deep" in refusal("avg(f0)", fields=chain)


def test_a_fields_type_comes_from_its_use():
    program = compiled("count_if(a = b and c = lag(d) and e) + count(f) + avg(d)")
    assert program.types == {
        "a": "text",
        "b": "text",
        "c": "number",
        "d": "number",
        "e": "number",
        "f": "text",
    }


def test_cutting_keeps_types_and_drops_the_rest():
    features = {"same": {"expr": "count_if(a = near)"}, "other": {"expr": "avg(far)"}}
    program = compile_program(Definitions(features=features, fields={"near": "lag(a)", "far": "a + z"}))
    cut = compile_program(program.cut_to(["same"]))
    assert cut.types == {"a": "number"}
    assert list(cut.definitions.fields) == ["near"]


def test_shared_subexpressions_have_one_state():
    features = {
        name: {"expr": expr}
        for name, expr in {"a": "count_if(x > lag(x))", "b": "2 * count_if(x > lag(x, 1))"}.items()
    }
    assert len(compile_program(Definitions(features=features)).segment.slots) == 2


def test_doubling_fields_do_not_blow_up():
    fields = {f"f{n}": f"f{n + 1} * f{n + 1}" for n in range(45)}
    assert compiled("avg(f0)", fields=fields).types == {"f45": "number"}


@given(st.text(min_size=1))
def test_any_text_can_be_written_in_an_expression(text):
    logged = as_text(text) or ""
    assert parse(Source("key", quoted(logged))).value == logged


@given(
    st.text(min_size=1).filter(lambda name: all(name.split(".")))
    | st.sampled_from(["select", "end", "a.order", "null", "interval"])
)
def test_any_field_can_be_named(name):
    assert parse(Source("key", f"{field_reference(name)} + 1")).args[0].value == name


def test_like_never_backtracks_far():
    assert not like("a" * 5000, "%a" * 40 + "%b")
    assert like("50%_off", "__\\%\\_%")
