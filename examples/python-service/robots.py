"""What a robots.txt says to one bot: RFC 9309, and Content-Signal.

urllib.robotparser knows neither wildcards nor the longest match.
"""

import re
import string
from typing import TypedDict
from urllib.parse import quote

TOKEN = "nodionbot"
MAX_BYTES = 512_000
RECORD = re.compile(rb"[ \t]*([\w-]+)[ \t]*:([^#]*)")
AGENT = re.compile(rb"\*|[\w-]*")
STANCE = re.compile(rb"(?:^|,)\s*ai-input\s*=\s*(yes|no)\s*(?:,|$)")

# A pattern, and whether it permits.
Line = tuple[str, bool]


class Rules(TypedDict):
    """Plain data, to be stored as JSON."""

    access: list[Line]
    signals: list[Line]


def parse(body: bytes) -> Rules:
    """Keeps the groups that name the bot, or else those for *."""
    lines = re.split(rb"[\r\n]", body[: MAX_BYTES + 1].removeprefix(b"\xef\xbb\xbf"))
    if len(body) > MAX_BYTES:
        lines.pop()  # it was cut
    groups: dict[str, Rules] = {}
    current: dict[str, Rules] = {}
    naming_agents = False
    for record in filter(None, map(RECORD.match, lines)):
        key, value = record[1].lower(), record[2].strip()
        if key == b"user-agent":
            if not naming_agents:
                current = {}
            naming_agents = True
            agent = AGENT.findall(value)[0].decode().lower()
            if agent in (TOKEN, "*"):
                current[agent] = groups.setdefault(agent, Rules(access=[], signals=[]))
        elif key in (b"allow", b"disallow"):
            naming_agents = False
            for rules in current.values() if value else ():
                rules["access"].append((spell(value), key == b"allow"))
        elif key == b"content-signal":
            path = value.split()[0] if value.startswith((b"/", b"*")) else b""
            if stance := STANCE.search(value[len(path) :].lower()):
                for rules in current.values():
                    rules["signals"].append((spell(path), stance[1] == b"yes"))
    return groups.get(TOKEN) or groups.get("*") or Rules(access=[], signals=[])


def refusal(rules: Rules, path: str) -> str | None:
    """Gives the reason for which a path may not be fetched, if there is one."""
    literal = spell(path.encode()).replace("*", "%2A").replace("$", "%24")
    if not permits(rules["access"], literal, on_tie=True):
        return "robots_disallow"
    if not permits(rules["signals"], literal, on_tie=False):
        return "content_signal"
    return None


def permits(lines: list[Line], path: str, on_tie: bool) -> bool:
    """The longest pattern that matches decides."""
    matching = (line for line in lines if matches(line[0], path))
    _, verdict = max(
        matching, key=lambda line: (len(line[0]), line[1] == on_tie), default=("", True)
    )
    return verdict


def matches(pattern: str, path: str) -> bool:
    """Uses no regular expression, which a site could make backtrack for hours."""
    whole = pattern[:-1] if pattern.endswith("$") else pattern + "*"
    first, *pieces = whole.replace("$", "%24").split("*")
    if not pieces or not path.startswith(first):
        return path == first
    at = len(first)
    for piece in pieces[:-1]:
        if (at := path.find(piece, at)) < 0:
            return False
        at += len(piece)
    return path[at:].endswith(pieces[-1])


def spell(path: bytes) -> str:
    """Gives a path's one spelling: no needless escape, and the others in upper case."""

    def respell(code: re.Match[str]) -> str:
        character = chr(int(code[0][1:], 16))
        return character if quote(character, safe="") == character else code[0].upper()

    return re.sub("%[0-9A-Fa-f]{2}", respell, quote(path, safe=string.punctuation))
