"""The web server: one static page, and a WebSocket for each participant. The game itself runs here."""

import asyncio
import socket
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from time import monotonic_ns
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI, WebSocket, WebSocketDisconnect, WebSocketException, status
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError

from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.testbed.server.lab import Lab
from playtype.testbed.server.messages import Hello, Message, Step, parse
from playtype.testbed.server.visit import Visit

MAX_MESSAGE_BYTES = 2048
MAX_CONNECTIONS = 200
OPENED_ELSEWHERE = 4001  # The closing code for a window that another has taken over from.
_LONGEST_STEP_MS = 250  # After a stall the game goes on from where it was, rather than jumping ahead unseen.
_THROTTLE_SECONDS = 0.004  # A wait after each message, so that a browser that floods slows only itself.
_HEADERS = [
    ("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'; form-action 'none'"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-cache"),
]


def listen(host: str, port: int) -> socket.socket:
    """Opens the server's socket. Port 0 takes any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        advice = "Choose another with --port or --host."
        raise PlaytypeError(f"Cannot listen on {host}, port {port}: {error.strerror}. {advice}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Frames are small, and must not wait.
    return listener


def address(listener: socket.socket) -> str:
    """Returns the URL for participants to open."""
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def run(lab: Lab, listener: socket.socket) -> None:
    """Serves until interrupted."""
    host = listener.getsockname()[0]
    local = ip_address(host).is_loopback
    if not local:
        logger.warning("Anyone who can reach this computer can take part, and nothing sent is encrypted.")
    config = uvicorn.Config(
        make_app(lab, ["localhost", host, f"[{host}]"] if local else ["*"]),
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        ws_ping_interval=5,
        ws_ping_timeout=10,
        headers=_HEADERS,
        log_level="warning",
        access_log=False,  # It would hold participants' addresses.
        timeout_graceful_shutdown=2,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def make_app(lab: Lab, hosts: list[str]) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)
    connections: set[WebSocket] = set()

    @app.websocket("/play")
    async def play(websocket: WebSocket) -> None:
        # A page from any site may open a WebSocket, and must not be able to enrol participants.
        origin = websocket.headers.get("origin")
        if origin is not None and urlsplit(origin).netloc != websocket.headers.get("host"):
            raise WebSocketException(status.WS_1008_POLICY_VIOLATION)
        if len(connections) >= MAX_CONNECTIONS:
            raise WebSocketException(status.WS_1013_TRY_AGAIN_LATER)
        connections.add(websocket)
        try:
            with suppress(WebSocketDisconnect):
                await _Connection(lab, websocket).serve()
        finally:
            connections.remove(websocket)

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    return app


class _Connection:
    def __init__(self, lab: Lab, websocket: WebSocket) -> None:
        self._lab, self._socket = lab, websocket

    async def serve(self) -> None:
        await self._socket.accept()
        try:
            await self._run_visit(await self._identify())
        except ValidationError:
            await self._socket.close(status.WS_1008_POLICY_VIOLATION, "Malformed message")
        except PlaytypeError as error:
            logger.warning("%s", error)
            await self._socket.close(status.WS_1011_INTERNAL_ERROR, "Cannot save or read this participant")

    async def _identify(self) -> Visit:
        hello = await self._receive(seconds=10)
        if not isinstance(hello, Hello):
            raise WebSocketException(status.WS_1008_POLICY_VIOLATION, "Say hello first")
        visit = self._lab.find(hello.token)
        if visit:
            return visit
        assert self._lab.folder is not None
        briefing = self._lab.folder.briefing()
        await self._socket.send_json({"page": "consent", "briefing": briefing})
        while await self._receive(seconds=None) != Step(type="consent"):
            pass
        token, visit = self._lab.enrol(briefing)
        await self._socket.send_json({"token": token})
        return visit

    async def _run_visit(self, visit: Visit) -> None:
        visit.connection = self
        visit.pause()
        shown: dict[str, Any] = {}
        clock = _milliseconds()
        message = None
        try:
            while visit.connection is self:
                before, clock = clock, _milliseconds()
                visit.advance(min(clock - before, _LONGEST_STEP_MS))
                if message:
                    visit.receive(message)
                    visit.advance(0)
                await self._show(visit, shown)
                due = visit.keyboard.due_in() if visit.keyboard else None
                if message:
                    await asyncio.sleep(_THROTTLE_SECONDS)
                wake = clock + min(due or _LONGEST_STEP_MS, _LONGEST_STEP_MS)
                message = await self._receive(seconds=max(1, wake - _milliseconds()) / 1000)
            await self._socket.close(OPENED_ELSEWHERE, "Opened in another window")
        finally:
            if visit.connection is self:
                visit.pause()

    async def _show(self, visit: Visit, shown: dict[str, Any]) -> None:
        """Sends the page and the frame, where they have changed."""
        views = {"page": visit.page(), "frame": {"frame": visit.keyboard.frame()} if visit.keyboard else None}
        for kind, view in views.items():
            if view is not None and view != shown.get(kind):
                await self._socket.send_json(view)
            shown[kind] = view

    async def _receive(self, seconds: float | None) -> Message | None:
        try:
            async with asyncio.timeout(seconds):
                received = await self._socket.receive()
        except TimeoutError:
            return None
        if received["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return parse(received.get("text") or "")


def _milliseconds() -> int:
    return monotonic_ns() // 10**6
