"""The template adapter, with whichever Protego is on PYTHONPATH as its parser."""

from importlib import import_module
from typing import Any
from urllib.robotparser import RobotFileParser

from adapter import Fetcher
from protocol import Call, serve


class Rules(RobotFileParser):
    def __init__(self, text: str) -> None:
        self.parsed: Any = import_module("protego").Protego.parse(text)

    def can_fetch(self, useragent: str, url: str) -> bool:
        return bool(self.parsed.can_fetch(url, useragent))


class ProtegoFetcher(Fetcher):
    def __init__(self, config: Call) -> None:
        super().__init__(config)
        self.sites: dict[str, Rules] = {}

    def rules(self, url: str) -> Rules:
        if url not in self.sites:
            answer = self.get(url)
            self.sites[url] = Rules(answer["text"] if answer["status"] < 300 else "")
        return self.sites[url]


if __name__ == "__main__":
    serve({"name": "protego", "version": "pair", "capabilities": []}, ProtegoFetcher)
