"""Writing small logs, and reading them back as plain rows."""

import csv
import io
import math

from playtype.logs.log import open_log
from playtype.study.schema import LogMapping


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def as_csv(records, separator=",", **options):
    text = io.StringIO()
    writer = csv.DictWriter(text, records[0], delimiter=separator, **{"lineterminator": "\n", **options})
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def rows_of(batches):
    """Each event as a dict, with None for a missing value, sorted by player and otherwise as given."""
    rows = []
    for batch in batches:
        columns = {
            name: [c.names[code] if code >= 0 else None for code in c.codes]
            for name, c in batch.texts.items()
        }
        columns |= {
            name: [None if math.isnan(x) else x for x in xs.tolist()] for name, xs in batch.numbers.items()
        }
        for index, (player, session) in enumerate(zip(batch.players, batch.sessions, strict=True)):
            for row in range(*batch.bounds[index : index + 2]):
                rows.append(
                    {"player": player, "session": session} | {name: xs[row] for name, xs in columns.items()}
                )
    return sorted(rows, key=lambda row: row["player"])


class Read:
    """A log that has been read whole. Indexing gives one column."""

    def __init__(self, source, numbers=(), texts=(), optional=(), **keys):
        self.log = open_log(source, LogMapping(**keys))
        with self.log.read(numbers, texts, optional) as self.events:
            self.rows = rows_of(self.events.batches())
        self.left_out = {reason: count for reason, count in self.events.left_out.items() if count}
        self.notices = " ".join(self.events.notices)
        assert len(self.rows) == self.events.count

    def __getitem__(self, name):
        return [row[name] for row in self.rows]
