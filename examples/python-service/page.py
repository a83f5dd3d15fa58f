"""The text of an answer, and whether it is reserved from text and data mining."""

import codecs
import re
from email.message import Message
from html.parser import HTMLParser

HIDDEN = {"script", "style", "template"}
IN_HEAD = HIDDEN | {"html", "head", "base", "link", "meta", "noscript", "title"}
INLINE = {"a", "abbr", "b", "code", "em", "i", "mark", "small", "span", "strong"}
INLINE |= {"bdi", "font", "sub", "sup", "time", "u", "wbr"}
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def read(headers: Message, body: bytes) -> tuple[str, bool]:
    """Gives the text, and whether it is reserved."""
    is_html = "html" in headers.get("Content-Type", "html").lower().partition(";")[0]
    text = decode(body, headers.get_content_charset(), is_html)
    page = Converter()
    if is_html:
        page.feed(text)
        page.close()
        text = re.sub(r"\s+", " ", "".join(page.pieces)).strip()
    # The element beats the header, and any value but 0 or 1 counts as not set.
    lines = ",".join(headers.get_all("tdm-reservation", []))
    said = page.reservations & {"0", "1"} or {v.strip() for v in lines.split(",")}
    return text, "1" in said


def decode(body: bytes, charset: str | None, is_html: bool) -> str:
    for mark, name in BYTE_ORDER_MARKS.items():
        if body.startswith(mark):
            return body.decode(name, "replace")
    start = re.sub(rb"(?s)<!--.*?-->", b"", body[:1024])
    meta = re.search(rb"""(?i)<meta[^>]+charset\s*=\s*["']?([\w-]+)""", start)
    if is_html and meta and not charset:
        charset = meta[1].decode()
    try:
        name = codecs.lookup(charset or "utf-8").name
        # On the web, these two names mean Windows-1252.
        return body.decode(
            "cp1252" if name in ("iso8859-1", "ascii") else name, "replace"
        )
    except (LookupError, UnicodeError):
        return body.decode("utf-8", "replace")


class Converter(HTMLParser):
    """Gathers a page's words, and the tdm-reservation values in its head."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.reservations: set[str] = set()
        self.in_body = False
        self.hidden = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.in_body |= tag not in IN_HEAD and not self.hidden
        self.hidden += tag in HIDDEN
        if tag not in INLINE:
            self.pieces.append(" ")
        if tag == "meta" and not self.in_body and not self.hidden:
            meta = {name: (value or "").strip() for name, value in attrs}
            if meta.get("name", "").lower() == "tdm-reservation":
                self.reservations.add(meta.get("content", ""))

    def handle_endtag(self, tag: str) -> None:
        self.hidden -= tag in HIDDEN and self.hidden > 0
        if tag not in INLINE:
            self.pieces.append(" ")

    def handle_data(self, data: str) -> None:
        if not self.hidden:
            self.pieces.append(data)
