"""The mappings of well-known log formats. A preset is data: what to recognise it by, and its keys."""

from dataclasses import dataclass

from playtype.study.schema import LogMapping


@dataclass(frozen=True)
class Preset:
    signature: tuple[str, ...]
    """Fields that together are found in this format alone."""
    mapping: LogMapping
    voids: str | None = None
    """The id of the event that an event withdraws."""


_PROGRESSION = "data.category = 'progression'"

PRESETS = {
    "xapi": Preset(
        ("verb.id", "object.id"),
        LogMapping(
            # Some trackers give every actor the same account, and put the player in the name.
            player="coalesce(actor.mbox, actor.mbox_sha1sum, actor.openid, "
            "case when lower(actor.account.name) != 'anonymous' then actor.account.name end, actor.name)",
            session="context.registration",
            segment="case when last_part(verb.id) = 'initialized' "
            "and last_part(object.definition.type) = 'level' then last_part(object.id) end",
            event=["last_part(verb.id)", "last_part(object.definition.type)"],
            time='coalesce("timestamp", stored)',
            id="id",
        ),
        voids="case when last_part(verb.id) = 'voided' then object.id end",
    ),
    "opengamedata": Preset(
        ("session_id", "app_id", "event_name", "event_data", "timestamp"),
        LogMapping(
            player="coalesce(nullif(user_id, 'None'), session_id)",
            session="session_id",
            event="coalesce(case when event_name like 'CUSTOM%' then event_data.event_custom end, "
            "event_name)",
            time="timestamp",
            order='coalesce("index", event_sequence_index)',
        ),
    ),
    "firebase": Preset(
        ("user_pseudo_id", "event_name", "event_timestamp"),
        LogMapping(
            player="user_pseudo_id",
            session="event_params.ga_session_id",
            event="event_name",
            time="event_timestamp",
            time_unit="us",
        ),
    ),
    "gameanalytics": Preset(
        ("data.category", "data.user_id", "data.client_ts"),
        LogMapping(
            player="data.user_id",
            session="data.session_id",
            segment=f"case when {_PROGRESSION} then regexp_extract(data.event_id, ':(.*)', 1) end",
            event=[
                "data.category",
                f"case when {_PROGRESSION} then split_part(data.event_id, ':', 1) else data.event_id end",
            ],
            time="data.client_ts",
            id="data.event_uuid",
        ),
    ),
    "unity": Preset(
        ("USER_ID", "EVENT_NAME", "EVENT_TIMESTAMP", "EVENT_JSON"),
        LogMapping(
            player="USER_ID",
            session="EVENT_JSON.sessionID",
            event="EVENT_NAME",
            time="EVENT_TIMESTAMP",
            id="EVENT_ID",
        ),
    ),
    "playfab": Preset(
        ("EntityId", "EventName", "Timestamp"),
        LogMapping(player="EntityId", event="EventName", time="Timestamp", id="EventId"),
    ),
    "playfab2": Preset(
        ("Entity.Id", "FullName.Name", "Timestamp"),
        LogMapping(player="Entity.Id", event="FullName.Name", time="Timestamp"),
    ),
    "amplitude": Preset(
        ("amplitude_id", "event_type", "event_time"),
        LogMapping(
            player="coalesce(user_id, amplitude_id)",
            session="nullif(session_id, '-1')",
            event="event_type",
            time="event_time",
            id="uuid",
        ),
    ),
    "mixpanel": Preset(
        ("event", "properties.distinct_id", "properties.time"),
        LogMapping(
            player="properties.distinct_id", event="event", time="properties.time", id="properties.$insert_id"
        ),
    ),
    "screens": Preset(
        ("type", "gameTimeElapsed"),
        LogMapping(event=["type", "m_screen"], time="gameTimeElapsed"),
    ),
}
