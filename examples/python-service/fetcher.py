"""The loop: check, request, follow, relay."""

import ssl
import string
import urllib.request
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

import page
import robots
from state import State, ascii_name

USER_AGENT = "NodionBot/1.0 (+https://nodion.com/bot)"
MAX_REDIRECTS = 10
MAX_BYTES = 8 << 20
TIMEOUT = 15
PORTS = {"http": 80, "https": 443}


class FinalResponse(HTTPResponse):
    """Skips 103 Early Hints as it does a 100. Python would take it for the answer."""

    def _read_status(self) -> tuple[str, int, str]:
        version, status, reason = super()._read_status()  # type: ignore[misc]
        return version, 100 if status == 103 else status, reason


HTTPConnection.response_class = FinalResponse

# With these handlers alone, it follows no redirect and takes no status for an error.
client = urllib.request.OpenerDirector()
client.add_handler(urllib.request.ProxyHandler())
client.add_handler(urllib.request.HTTPHandler())
client.add_handler(urllib.request.HTTPSHandler(context=ssl.create_default_context()))
client.addheaders = [("User-Agent", USER_AGENT)]


@dataclass
class URL:
    """A URL in the one form that is both checked and sent."""

    host: str
    origin: str
    path: str

    def __str__(self) -> str:
        return self.origin + self.path


@dataclass
class Answer:
    status: int
    headers: Message
    body: bytes
    location: str | None


def fetch_page(state: State, address: str, max_chars: int | None) -> dict[str, Any]:
    url = web_url(address)
    for _ in range(MAX_REDIRECTS + 1):
        if not url:
            return {"error": "invalid_url"}
        if reason := refusal(state, url):
            return {"error": reason}
        if not (answer := get(url)):
            return {"error": "network"}
        if answer.location:
            url = web_url(answer.location, str(url))
            continue
        text, reserved = page.read(answer.headers, answer.body)
        if reserved:
            return {"error": "tdm_reservation"}
        kept = text[:max_chars]
        return {
            "status": answer.status,
            "url": str(url),
            "text": kept,
            "truncated": kept != text,
        }
    return {"error": "too_many_redirects"}


def refusal(state: State, url: URL) -> str | None:
    if state.is_blocked(url.host):
        return "domain_blocked"
    if url.path == "/robots.txt":
        return None
    rules = state.rules(url.origin, lambda: read_robots(state, url.origin))
    return robots.refusal(rules, url.path) if rules else "robots_unreachable"


def read_robots(state: State, origin: str) -> robots.Rules | None:
    """Gives None if the file is out of reach."""
    url = web_url(origin + "/robots.txt")
    for _ in range(MAX_REDIRECTS + 1):
        if not url or state.is_blocked(url.host) or not (answer := get(url)):
            break
        if answer.status == 429 or answer.status >= 500:
            break
        if not answer.location:
            return robots.parse(answer.body if answer.status < 300 else b"")
        url = web_url(answer.location, str(url))
    return None


def get(url: URL) -> Answer | None:
    """Makes one request. Of a longer body it keeps the start."""
    try:
        with client.open(str(url), timeout=TIMEOUT) as response:
            body = response.read(MAX_BYTES)
            if response.length and len(body) < MAX_BYTES:
                return None  # it broke off
    except (OSError, HTTPException):
        return None
    location = None
    if response.status in (301, 302, 303, 307, 308):
        location = escaped(response.headers.get("Location", "").encode("latin-1"))
    return Answer(response.status, response.headers, body, location)


def web_url(address: str, base: str = "") -> URL | None:
    try:
        parts = urlsplit(urljoin(base, address.strip()))
        host, port = ascii_name(parts.hostname or ""), parts.port
    except ValueError:
        return None
    if parts.scheme not in PORTS or not host or "@" in parts.netloc:
        return None
    origin = f"{parts.scheme}://" + (f"[{host}]" if ":" in host else host)
    if port not in (None, PORTS[parts.scheme]):
        origin += f":{port}"
    query = "?" + parts.query if parts.query else ""
    return URL(host, origin, escaped((without_dots(parts.path) + query).encode()))


def without_dots(path: str) -> str:
    kept: list[str] = []
    segment = ""
    for written in path.split("/")[1:]:
        segment = written.lower().replace("%2e", ".")
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(written)
    return "/" + "/".join(kept + [""] * (segment in (".", "..")))


def escaped(text: bytes) -> str:
    return quote(text, safe=string.punctuation)
