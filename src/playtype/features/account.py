"""The account of a log: how many events were used, and why the others were not."""

from typing import Literal, NotRequired, TypedDict


class Account(TypedDict):
    """``events`` and ``left_out`` add up to the events in the files. A ready table has only four keys."""

    events: int
    players: int
    segments: int
    left_out: dict[str, int]  # Events, by reason.
    sessions: NotRequired[int]
    first_left_out: NotRequired[dict[str, str]]  # By reason, the first such event's file and line.
    players_left_out: NotRequired[dict[str, int]]
    window_covers_all_play: NotRequired[int | None]  # For how many players; None without a window.
    session_order: NotRequired[Literal["given", "clock", "position"]]
    timed: NotRequired[bool]
    notices: NotRequired[list[str]]
