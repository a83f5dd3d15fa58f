"""Waits an hour in each of Python's ways, and prints the name of each as it ends."""

import asyncio
import os
import threading
import time
from collections.abc import Callable


def wait(name: str, way: Callable[[float], object]) -> None:
    began = time.time()
    ready.wait()
    way(3600)
    verdict = "" if time.time() - began >= 3600 else "unsound-"
    os.write(1, f"{verdict}{name}\n".encode())


ways: dict[str, Callable[[float], object]] = {
    "sleep": time.sleep,
    "event": threading.Event().wait,
    "asyncio": lambda seconds: asyncio.run(asyncio.sleep(seconds)),
}
ready = threading.Barrier(len(ways) + 1)
for name, way in ways.items():
    threading.Thread(target=wait, args=(name, way)).start()
ready.wait()
os.write(1, b"ready\n")
