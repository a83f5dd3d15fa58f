"""A service that keeps NodionBot's promises: python3 server.py PORT FOLDER.

It has no authentication, and leaves the guard against private addresses to the
proxy in http_proxy and https_proxy. So it listens on loopback alone.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from fetcher import fetch_page
from state import State

state = State(Path(sys.argv[2]))


def answer(path: str, call: dict[str, Any]) -> tuple[int, dict[str, Any]]:
    fetch = partial(fetch_page, state, max_chars=call.get("max_chars"))
    if path == "/fetch":
        return 200, fetch(call["url"])
    if path == "/batch":
        with ThreadPoolExecutor(8) as pool:
            return 200, {"results": list(pool.map(fetch, call["urls"]))}
    if path == "/block":
        state.block(call["domains"])
        return 200, {}
    return 404, {"error": "no such call"}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        try:
            call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, reply = answer(self.path, call)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            status, reply = 400, {"error": repr(error)}
        body = json.dumps(reply).encode()
        with suppress(ConnectionError):  # the caller has hung up
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)


class Server(ThreadingHTTPServer):
    request_queue_size = 256  # the usual 5 loses calls that come in a rush


Server(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
