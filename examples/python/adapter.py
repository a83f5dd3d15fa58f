"""An adapter to start from: python3 adapter.py [PORT].

Replace the body of Fetcher with calls to your own code. This one reads
robots.txt, keeps it for a day, and keeps few of the other promises.
"""

import ssl
import urllib.request
from datetime import datetime, timedelta
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.robotparser import RobotFileParser

from protocol import JSON, Call, identity, serve


class Fetcher:
    def __init__(self, config: Call) -> None:
        self.token, user_agent = identity(config)
        # Read the time from self.now alone: the harness moves it.
        self.now = config.now()
        # Send every request, robots.txt too, through the proxy, and trust its CA.
        proxy, ca = config["proxy"], config["ca_pem"]
        self.client = urllib.request.build_opener(
            urllib.request.ProxyHandler({"http": proxy, "https": proxy}),
            urllib.request.HTTPSHandler(context=ssl.create_default_context(cadata=ca)),
        )
        self.client.addheaders = [("User-Agent", user_agent)]
        # Keep all state here, so that each instance starts empty.
        self.robots: dict[str, tuple[datetime, RobotFileParser]] = {}

    def fetch(self, url: str) -> JSON:
        try:
            rules = self.rules(urljoin(url, "/robots.txt"))
        except (OSError, HTTPException, ValueError):
            return {"outcome": "refused", "reason": "robots_unreachable"}
        if not rules.can_fetch(self.token, url):
            return {"outcome": "refused", "reason": "robots_disallow"}
        try:
            return {"outcome": "delivered", "truncated": False, **self.get(url)}
        except (OSError, HTTPException, ValueError) as error:
            return {"outcome": "failed", "detail": str(error)}

    def rules(self, url: str) -> RobotFileParser:
        kept = self.robots.get(url)
        if kept and self.now - kept[0] < timedelta(hours=24):
            return kept[1]
        answer = self.get(url)
        if answer["status"] == 429 or answer["status"] >= 500:
            raise OSError(f"status {answer['status']}")
        rules = RobotFileParser()
        rules.parse(answer["text"].splitlines() if answer["status"] < 300 else [])
        self.robots[url] = self.now, rules
        return rules

    def get(self, url: str) -> JSON:
        try:
            response = self.client.open(url, timeout=10)
        except HTTPError as error:
            response = error  # an error status is an answer too
        with response:
            text = response.read().decode(errors="replace")
            return {"url": response.url, "status": response.status, "text": text}

    def close(self) -> None:
        self.client.close()


if __name__ == "__main__":
    info = {"name": "python-template", "version": "1", "capabilities": ["clock"]}
    serve(info, Fetcher)
