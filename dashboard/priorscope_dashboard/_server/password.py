"""One password for everyone, asked for on a page that needs nothing from another host."""

import asyncio
import hmac
import secrets

from bokeh.server.auth_provider import AuthProvider
from tornado.web import RequestHandler

from priorscope_dashboard._browser.link import style_sheet
from priorscope_dashboard._html import render

_COOKIE = "priorscope-admitted"
_SECONDS_AFTER_A_MISTAKE = 1.0


class Password(AuthProvider):
    """A visitor who knows it gets a cookie, which is good until the server stops."""

    def __init__(self, password: str) -> None:
        self.password, self.token = password.encode(), secrets.token_urlsafe(32)
        self.cookie = f"{_COOKIE}-{secrets.token_hex(4)}"  # servers on one host share cookies
        super().__init__()

    def get_user(self, handler: RequestHandler) -> str | None:
        given = handler.get_cookie(self.cookie, "")
        return "visitor" if hmac.compare_digest(given.encode(), self.token.encode()) else None

    def get_login_url(self, handler: RequestHandler) -> str:
        """Panel adds the prefix. Only the query is carried, so it leads to no other site."""
        return f"/password?{handler.request.query}"

    @property
    def endpoints(self) -> list[tuple[str, type[RequestHandler]]]:
        return [("/password", _PasswordPage)]


class _PasswordPage(RequestHandler):
    def get(self, was_wrong: bool = False) -> None:
        self.set_header("Cache-Control", "no-store")
        self.write(render("password", style=style_sheet(), was_wrong=was_wrong))

    async def post(self) -> None:
        guard: Password = self.application.auth_provider  # type: ignore[attr-defined]
        given = self.get_body_argument("password", "", strip=False).encode()
        if hmac.compare_digest(given, guard.password):
            self.set_cookie(guard.cookie, guard.token, httponly=True, samesite="Lax")
            self.redirect(f"./?{self.request.query}", status=303)
        else:
            await asyncio.sleep(_SECONDS_AFTER_A_MISTAKE)
            self.get(was_wrong=True)
