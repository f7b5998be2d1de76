"""The page's server, in a process of its own. It answers only its own page, and only with the run's token."""

import asyncio
import re
import secrets
import socket
import sys
from contextlib import suppress

import cv2
import msgspec
from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler

from footwise.device.controls.buttons import PRESS_AND_HOLD
from footwise.device.processes.watcher import LAPSE_S, Pressing, WatchEnds
from footwise_tools.common.pages.page import render
from footwise_tools.trying.watch.legend import legend
from footwise_tools.trying.watch.screen import FRESH_S, Screen, Update

_UPDATE_S = 0.06
_LARGEST_MESSAGE_BYTES = 1024
# Another site can point a name of its own at this machine. A tunnel may change the port, but not the name.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "Server": "Footwise"}
_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'nonce-{nonce}'; "
    "connect-src ws://{host}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_ELSEWHERE = "This page was opened somewhere else. Reload it to watch here."
_REPLACED = Update("ended", "Open somewhere else", _ELSEWHERE, _ELSEWHERE, (), picture="", is_last=True)


class _FromPage(msgspec.Struct):
    down: frozenset[str] | None
    wants_next: bool = False


class WatchServer:
    def __init__(self, token: str, screen: Screen) -> None:
        self._token, self._screen = token.encode(), screen
        self._viewer: web.WebSocketResponse | None = None

    def application(self) -> web.Application:
        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            if self._admits(request):
                return await handler(request)
            return web.Response(status=403, headers=_HEADERS)

        application = web.Application(middlewares=[guard])
        application.add_routes([web.get("/", self._page), web.get("/live", self._live)])
        return application

    def _admits(self, request: web.Request) -> bool:
        """A browser names the page that opened a socket in Origin, but sends none for a typed address."""
        host = request.headers.get("Host", "")
        own_origin = f"http://{host}"
        return (
            secrets.compare_digest(request.query.get("token", "").encode(errors="replace"), self._token)
            and _OWN_HOST.fullmatch(host) is not None
            and request.headers.get("Origin", own_origin if request.path == "/" else None) == own_origin
        )

    async def _page(self, request: web.Request) -> web.Response:
        nonce = secrets.token_urlsafe()
        page = render(
            "trying/watch/templates/watch.html",
            nonce=nonce,
            buttons=legend(),
            fresh_s=FRESH_S,
            lapse_s=LAPSE_S,
        )
        policy = {"Content-Security-Policy": _POLICY.format(nonce=nonce, host=request.host)}
        return web.Response(text=page, content_type="text/html", headers=_HEADERS | policy)

    async def _live(self, request: web.Request) -> web.WebSocketResponse:
        """The newest page takes over, so that two never work the buttons at once."""
        viewer = web.WebSocketResponse(max_msg_size=_LARGEST_MESSAGE_BYTES, compress=False)
        await viewer.prepare(request)
        replaced, self._viewer, wants_next = self._viewer, viewer, asyncio.Event()
        await _send(replaced, _REPLACED)
        self._screen.press(Pressing(None))
        sending = asyncio.create_task(self._send_updates(viewer, wants_next))
        try:
            with suppress(msgspec.DecodeError):
                async for message in viewer:
                    if viewer is not self._viewer or message.type is not WSMsgType.TEXT:
                        break
                    said = msgspec.json.decode(message.data, type=_FromPage)
                    self._screen.press(Pressing(said.down and said.down.intersection(PRESS_AND_HOLD)))
                    if said.wants_next:
                        wants_next.set()
        finally:
            sending.cancel()
            if viewer is self._viewer:
                self._screen.press(Pressing(None))
        return viewer

    async def say_goodbye(self) -> None:
        self._screen.listen()
        await _send(self._viewer, self._screen.last_update())

    async def _send_updates(self, viewer: web.WebSocketResponse, wants_next: asyncio.Event) -> None:
        """One at a time, and only when asked, so that a slow browser sees the present and no backlog."""
        while True:
            await wants_next.wait()
            wants_next.clear()
            await _send(viewer, self._screen.update())
            await asyncio.sleep(_UPDATE_S)


async def _send(viewer: web.WebSocketResponse | None, update: Update) -> None:
    if viewer is not None:
        with suppress(ConnectionError):
            await viewer.send_str(msgspec.json.encode(update).decode())


async def _serve(listener: socket.socket, ends: WatchEnds, token: str) -> None:
    """Until the aid has gone, which closes standard input."""
    loop, screen, gone = asyncio.get_running_loop(), Screen(ends), asyncio.Event()
    for end in ends:
        loop.add_reader(end, screen.listen)
    loop.add_reader(sys.stdin, gone.set)
    server = WatchServer(token, screen)
    runner = web.AppRunner(server.application(), access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    await web.SockSite(runner, listener).start()
    await gone.wait()
    await server.say_goodbye()
    await runner.cleanup()


if __name__ == "__main__":
    cv2.setNumThreads(1)
    _listener, *_ends = (socket.socket(fileno=int(number)) for number in sys.argv[1:])
    asyncio.run(_serve(_listener, WatchEnds(*_ends), sys.stdin.readline().strip()))
