"""Everything that a browser may say. None of it names a participant: the connection knows whose it is."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from playtype.study.schema import Section
from playtype.testbed.records import Answer, Background


class Hello(Section):
    type: Literal["hello"]
    token: str | None = Field(default=None, max_length=100)


class Step(Section):
    type: Literal["consent", "answers_done", "play", "pause", "end_game"]


class Answered(Section):
    type: Literal["answer"]
    item: str = Field(max_length=20)
    value: Answer | None


class Described(Section):
    type: Literal["background"]
    background: Background


class Keys(Section):
    type: Literal["keys"]
    held: list[Annotated[int, Field(ge=0, le=3)]] = Field(max_length=4)


Message = Hello | Step | Answered | Described | Keys
_MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


def parse(text: str) -> Message:
    """Reads a message from JSON. Raises pydantic's ValidationError if it is none of the above."""
    return _MESSAGE.validate_json(text, strict=True)
