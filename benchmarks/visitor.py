"""A visitor that speaks the page's protocol, so that no browser competes for the cores."""

import asyncio
import json
import re
import time
from typing import Any

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

PAINT_SECONDS = 0.1  # about what a laptop takes over a frame
PATIENCE = 120


def as_map(values: dict[str, Any]) -> dict[str, Any]:
    return {"type": "map", "entries": list(values.items())}


class Visitor:
    def __init__(self, address: str) -> None:
        self.address = address
        self.edits = self.heard = 0
        self.new_curve = asyncio.Event()

    async def fetch(self, path: str = "") -> bytes:
        options = {"request_timeout": PATIENCE, "connect_timeout": PATIENCE}
        if path:  # nothing reads a script, so it is left as it came
            options |= {"decompress_response": False, "headers": {"Accept-Encoding": "gzip"}}
        return (await AsyncHTTPClient().fetch(self.address + path, **options)).body

    async def join(self) -> float:
        """Seconds from asking for the page, with an empty cache, to its first curve."""
        started, page = time.perf_counter(), (await self.fetch()).decode()
        await asyncio.gather(*map(self.fetch, re.findall(r'<script[^>]* src="([^"]+)"', page)))
        url, token = self.address.replace("http", "ws"), re.search(r'"token":\s*"([^"]+)"', page)[1]
        request = HTTPRequest(f"{url}ws", request_timeout=PATIENCE, connect_timeout=PATIENCE)
        self.socket = await websocket_connect(
            request, subprotocols=["bokeh", token], compression_options={}
        )
        await self.receive()
        self.send("PULL-DOC-REQ", {})
        roots = (await self.receive())["doc"]["roots"]
        self.link = next(each["id"] for each in roots if each["name"].endswith("ESM"))
        self.tell({"columns": 5, "is_hidden": False})
        self.listening = asyncio.create_task(self.listen())
        return await self.curve_seen() - started

    async def curve_seen(self) -> float:
        waiting = asyncio.create_task(asyncio.wait_for(self.new_curve.wait(), PATIENCE))
        done, _ = await asyncio.wait([waiting, self.listening], return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()  # raises if the connection broke, or patience ran out
        return time.perf_counter()

    async def change_bound(self, bound: str) -> float:
        """Seconds from typing a bound to the first curves that were fitted with it."""
        started, self.edits = time.perf_counter(), self.edits + 1
        self.new_curve.clear()
        self.tell({"edit": "set bound", "value": bound, "count": self.edits})
        return await self.curve_seen() - started

    def leave(self) -> None:
        self.listening.cancel()
        self.tell = lambda _: None  # a frame may still be waiting to be acknowledged
        self.socket.close()

    def send(self, kind: str, content: dict[str, Any]) -> None:
        for part in {"msgid": str(time.perf_counter_ns()), "msgtype": kind}, {}, content:
            self.socket.write_message(json.dumps(part))

    def tell(self, message: dict[str, Any]) -> None:
        values = as_map({"model": {"id": self.link}, "data": as_map(message)})
        event = {"type": "event", "name": "data_event", "values": values}
        sent = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}
        self.send("PATCH-DOC", {"events": [sent]})

    async def receive(self) -> dict[str, Any]:
        header, _, content = [json.loads(await self.socket.read_message()) for _ in range(3)]
        for _ in range(2 * header.get("num_buffers", 0)):
            await self.socket.read_message()
        return content

    async def listen(self) -> None:
        while True:
            for event in (await self.receive()).get("events", ()):
                if "msg_data" in event:
                    data = dict(event["msg_data"]["values"]["entries"])["data"]
                    self.notice(**dict(data["entries"]))

    def notice(self, text: str, picture: str, content: object) -> None:
        message = json.loads(text)
        self.heard = message.get("heard", self.heard)
        if frame := message.get("frame"):
            later = asyncio.get_running_loop().call_later
            later(PAINT_SECONDS, lambda: self.tell({"painted": frame}))
        has_curves = all(f'"line","label":"{name}"' in picture for name in ("Flat", "Jeffreys"))
        if has_curves and self.heard == self.edits:
            self.new_curve.set()
