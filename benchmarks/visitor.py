"""A visitor that speaks the page's protocol, so that no browser competes for the cores."""

import asyncio
import json
import re
import time
from collections.abc import Iterator
from typing import Any

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

PAINT_SECONDS = 0.1  # about what a laptop takes over a frame
PATIENCE = 120


def models_in(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict) and node.get("type") == "object":
        yield {"attributes": {}} | node
    for child in (
        node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    ):
        if isinstance(child, dict | list):
            yield from models_in(child)


class Visitor:
    def __init__(self, address: str) -> None:
        self.address = address
        self.awaited_bound = None
        self.new_curve = asyncio.Event()

    async def join(self) -> float:
        """Seconds from asking for the page to its first curve."""
        started = time.perf_counter()
        page = await AsyncHTTPClient().fetch(self.address, request_timeout=PATIENCE)
        token = re.search(r'"token":\s*"([^"]+)"', page.body.decode())[1]
        request = HTTPRequest(
            self.address.replace("http", "ws") + "ws",
            request_timeout=PATIENCE,
            connect_timeout=PATIENCE,
        )
        self.socket = await websocket_connect(request, subprotocols=["bokeh", token])
        await self.receive()
        self.send("PULL-DOC-REQ", {})
        for model in models_in((await self.receive())["doc"]):
            attributes = model["attributes"]
            if model["name"].startswith("FrameLink"):
                self.link_id = model["id"]
            if "control-bound" in attributes.get("css_classes", ()):
                self.bound_id = attributes["data"]["id"]
        ready = {"type": "event", "name": "document_ready", "values": {"type": "map"}}
        self.patch({"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": ready})
        self.set(self.link_id, "connected", True)
        self.listening = asyncio.create_task(self.listen())
        return await self.curve_seen() - started

    async def curve_seen(self) -> float:
        waiting = asyncio.create_task(asyncio.wait_for(self.new_curve.wait(), PATIENCE))
        done, _ = await asyncio.wait([waiting, self.listening], return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()  # raises if the connection broke, or patience ran out
        return time.perf_counter()

    async def change_bound(self, bound: str) -> float:
        """Seconds from typing a bound to the first curve that was fitted with it."""
        started, self.awaited_bound = time.perf_counter(), f"&bound={bound}&"
        self.new_curve.clear()
        self.set(self.bound_id, "value", bound)
        return await self.curve_seen() - started

    def leave(self) -> None:
        self.listening.cancel()
        self.set = lambda *_: None  # a frame may still be waiting to be acknowledged
        self.socket.close()

    def send(self, kind: str, content: dict[str, Any]) -> None:
        for part in {"msgid": str(time.perf_counter_ns()), "msgtype": kind}, {}, content:
            self.socket.write_message(json.dumps(part))

    def patch(self, event: dict[str, Any]) -> None:
        self.send("PATCH-DOC", {"events": [event]})

    def set(self, model_id: str, name: str, value: Any) -> None:
        self.patch({"kind": "ModelChanged", "model": {"id": model_id}, "attr": name, "new": value})

    async def receive(self) -> dict[str, Any]:
        header, _, content = [json.loads(await self.socket.read_message()) for _ in range(3)]
        for _ in range(2 * header.get("num_buffers", 0)):
            await self.socket.read_message()
        return content

    async def listen(self) -> None:
        while True:
            for event in (await self.receive()).get("events", ()):
                self.notice(event)

    def notice(self, event: dict[str, Any]) -> None:
        name, new = event.get("attr"), event.get("new")
        if name == "sent":
            later = asyncio.get_running_loop().call_later
            later(PAINT_SECONDS, lambda: self.set(self.link_id, "painted", new))
        elif name == "query" and self.awaited_bound and self.awaited_bound in new:
            self.awaited_bound = None  # the server has the change, so later curves are new ones
        elif (
            name == "picture" and '"shape":"line","label":"Flat"' in new and not self.awaited_bound
        ):
            self.new_curve.set()
