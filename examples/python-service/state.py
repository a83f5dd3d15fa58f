"""All that the service remembers.

It is in one folder alone, so that every replica knows the same, and a restart loses
nothing. Locks are the system's, which ends them with their process.
"""

import fcntl
import hashlib
import json
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from robots import Rules

MINUTE = 60
DAY = 24 * 60 * MINUTE
FRESH, STALE = DAY, 30 * DAY
RETRY, RETRY_WITH_COPY = 5 * MINUTE, 10 * MINUTE


@dataclass
class Entry:
    """What is known of one origin's robots.txt."""

    rules: Rules | None = None
    read_at: float = 0
    failed_at: float = 0

    def usable(self) -> Rules | None:
        return self.rules if time.time() - self.read_at < STALE else None

    def is_due(self) -> bool:
        if self.failed_at:
            gap = RETRY_WITH_COPY if self.usable() else RETRY
            return time.time() - self.failed_at >= gap
        return time.time() - self.read_at >= FRESH


class State:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / "robots").mkdir(parents=True, exist_ok=True)
        with self.database() as db:
            db.execute("CREATE TABLE IF NOT EXISTS blocked (domain TEXT PRIMARY KEY)")

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.folder / "blocked.db")) as db, db:
            yield db

    def block(self, domains: list[str]) -> None:
        rows = [(ascii_name(domain).removesuffix("."),) for domain in domains]
        with self.database() as db:
            db.executemany("INSERT OR IGNORE INTO blocked VALUES (?)", rows)

    def is_blocked(self, host: str) -> bool:
        labels = host.removesuffix(".").split(".")
        covering = [".".join(labels[i:]) for i in range(len(labels))]
        query = "SELECT 1 FROM blocked WHERE domain = ?"
        with self.database() as db:
            return any(db.execute(query, (name,)).fetchone() for name in covering)

    def rules(self, origin: str, read: Callable[[], Rules | None]) -> Rules | None:
        """Gives the rules that bind an origin now, or None if they are out of reach.

        If a read is due, one caller in the whole service makes it, and the others wait.
        """
        path = self.folder / "robots" / hashlib.sha256(origin.encode()).hexdigest()
        with path.with_suffix(".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            entry = Entry(**json.loads(path.read_text())) if path.exists() else Entry()
            if entry.is_due():
                if rules := read():
                    entry = Entry(rules, read_at=time.time())
                else:
                    entry.failed_at = time.time()
                draft = path.with_suffix(".new")  # so that a crash leaves no half file
                draft.write_text(json.dumps(vars(entry)))
                draft.replace(path)
        return entry.usable()


def ascii_name(host: str) -> str:
    return host.strip().encode("idna").decode().lower()
