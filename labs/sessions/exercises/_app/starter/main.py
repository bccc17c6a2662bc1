# This file has the shop's routes. Your work goes in app.py.
import os
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from redis import Redis

import app

redis = Redis.from_url(os.environ["REDIS_URL"], decode_responses=True)


def route(action: str, sid: str, form: dict[str, str]) -> tuple[int, str | None]:
    """Returns the status, and a Set-Cookie header if there is one."""
    session = app.load(redis, sid)
    if action == "GET /":
        return 200, None if session else app.cookie(app.create(redis))
    if action == "POST /login" and session and form.get("password") == "secret":
        return 200, app.cookie(app.log_in(redis, sid, form.get("user", "")))
    if not session.get("user"):
        return 401, None
    if action == "GET /me":
        return 200, None
    if action == "POST /cart":
        app.add_item(redis, sid, session)
        return 200, None
    if action == "POST /logout":
        app.log_out(redis, sid)
        return 200, "sid=; Path=/; Max-Age=0"
    return 404, None


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        sent = SimpleCookie(self.headers.get("Cookie", "")).get("sid")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        status, cookie = route(f"{self.command} {self.path}", sent.value if sent else "", dict(parse_qsl(body)))
        self.send_response_only(status)
        if cookie:
            self.send_header("Set-Cookie", cookie)
        self.end_headers()

    do_POST = do_GET


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Shop).serve_forever()
