"""Serves Scrapy by the adapter protocol: one running crawler for each instance.

It adds no check and no conversion of its own. It needs ../python on PYTHONPATH.
"""

import asyncio
import threading
from collections.abc import AsyncIterator, Coroutine
from typing import Any, TypeVar

import scrapy
from scrapy.crawler import AsyncCrawlerRunner, Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Request, TextResponse
from scrapy.utils.reactor import install_reactor

from protocol import JSON, Call, identity, serve

T = TypeVar("T")

LOOP = asyncio.new_event_loop()


def in_reactor(coroutine: Coroutine[Any, Any, T]) -> T:
    return asyncio.run_coroutine_threadsafe(coroutine, LOOP).result()


class Proxy:
    """Sets the proxy of every request, as Scrapy's own for robots.txt has none."""

    def __init__(self, url: str) -> None:
        self.url = url

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "Proxy":
        return cls(crawler.settings["ADAPTER_PROXY"])

    def process_request(self, request: Request) -> None:
        request.meta["proxy"] = self.url


class Idle(scrapy.Spider):
    """Asks for nothing, and keeps its crawler open until it is told to finish."""

    name = "idle"
    opened: asyncio.Event
    finish: asyncio.Event

    async def start(self) -> AsyncIterator[Request]:
        self.opened.set()
        await self.finish.wait()
        async for request in super().start():
            yield request


class Fetcher:
    def __init__(self, config: Call) -> None:
        token, user_agent = identity(config)
        self.now = config.now()  # unused: Scrapy takes no clock
        settings = {
            "ROBOTSTXT_OBEY": True,
            "ROBOTSTXT_USER_AGENT": token,
            "USER_AGENT": user_agent,
            "ADAPTER_PROXY": config["proxy"],
            "DOWNLOADER_MIDDLEWARES": {Proxy: 700},
            "TELNETCONSOLE_ENABLED": False,
        }
        if "timeout_ms" in config:
            settings["DOWNLOAD_TIMEOUT"] = config["timeout_ms"] / 1000
        in_reactor(self.open(settings))

    async def open(self, settings: JSON) -> None:
        runner = AsyncCrawlerRunner(settings)
        opened, self.finish = asyncio.Event(), asyncio.Event()
        self.crawler = runner.create_crawler(Idle)
        runner.crawl(self.crawler, opened=opened, finish=self.finish)
        await opened.wait()

    def fetch(self, url: str) -> JSON:
        return in_reactor(self.download(url))

    async def download(self, url: str) -> JSON:
        assert self.crawler.engine
        try:
            response = await self.crawler.engine.download_async(Request(url))
        except Exception as error:
            forbidden = isinstance(error, IgnoreRequest) and "robots.txt" in str(error)
            outcome = "refused" if forbidden else "failed"
            return {"outcome": outcome, "detail": repr(error)}
        if isinstance(response, TextResponse):
            text = response.text
        else:
            text = response.body.decode(errors="replace")
        page = {"url": response.url, "status": response.status, "text": text}
        return {"outcome": "delivered", "truncated": False, **page}

    def close(self) -> None:
        LOOP.call_soon_threadsafe(self.finish.set)
        in_reactor(self.crawler.stop_async())


if __name__ == "__main__":
    asyncio.set_event_loop(LOOP)
    install_reactor("twisted.internet.asyncioreactor.AsyncioSelectorReactor")
    from twisted.internet import reactor  # an object, though typed as a module

    info = {
        "name": "Scrapy",
        "version": scrapy.__version__,
        "capabilities": ["timeout"],
    }
    threading.Thread(target=serve, args=(info, Fetcher), daemon=True).start()
    reactor.run()  # type: ignore[attr-defined]
