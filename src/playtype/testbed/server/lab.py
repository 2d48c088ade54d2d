"""Identifying participants. A browser holds a secret token; the files hold only its digest and an id."""

import hashlib
import secrets
from datetime import UTC, datetime
from random import Random

from playtype.api.model import Model
from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.testbed.records import Participant, Protocol
from playtype.testbed.server.study_folder import StudyFolder
from playtype.testbed.server.visit import Visit

MAX_PARTICIPANTS = 5000


class Lab:
    """A running study, or free play if there is no folder."""

    def __init__(
        self, folder: StudyFolder | None, protocol: Protocol, model: Model | None = None, seed: int = 0
    ) -> None:
        self.folder, self._protocol = folder, protocol
        self._model, self._seed = model, seed
        self._visits: dict[str, Visit] = {}

    def enrol(self, briefing: str) -> tuple[str, Visit]:
        """Adds someone who has agreed to ``briefing``. Returns their secret token and their visit."""
        assert self.folder is not None
        enrolled = len(self.folder)
        if enrolled >= MAX_PARTICIPANTS:
            advice = "Start another folder."
            raise PlaytypeError(f"This study is full, at {MAX_PARTICIPANTS:,} participants. {advice}")
        token = secrets.token_urlsafe(32)
        participant = self._new_participant(token, briefing, self._protocol, enrolled)
        self.folder.save(participant)
        logger.info("%s has joined.", participant.player)
        visit = self._visits[participant.player] = Visit(participant, self.folder, self._model)
        return token, visit

    def find(self, token: str | None) -> Visit | None:
        """Returns the visit of the token's owner, if any. In free play, everyone gets a fresh visit."""
        if self.folder is None:
            anything_counts = Protocol(practice_games=0, test_games=0, min_levels=1)
            return Visit(self._new_participant("", "", anything_counts, 0), None, self._model)
        if token is None:
            return None
        player, digest = _identity(token)
        # The disk decides, so that deleting a record withdraws its participant.
        participant = self.folder.participant(player)
        if participant is None or not secrets.compare_digest(participant.token_digest, digest):
            return None
        if player not in self._visits:
            self._visits[player] = Visit(participant, self.folder, self._model)
        return self._visits[player]

    def _new_participant(self, token: str, briefing: str, protocol: Protocol, place: int) -> Participant:
        player, digest = _identity(token)
        return Participant(
            player=player,
            token_digest=digest,
            consented_at=datetime.now(UTC).isoformat(timespec="seconds"),
            briefing=briefing,
            protocol=protocol,
            seed=Random(f"{self._seed} {place}").getrandbits(32),
        )


def _identity(token: str) -> tuple[str, str]:
    """Returns the player's id and the token's digest, from which the id is made."""
    digest = hashlib.sha256(token.encode()).hexdigest()
    return f"p{digest[:16]}", digest
