"""Who may talk to the page: this machine's browser, with the token, from the page itself."""

import hmac
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

HOST = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
        "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token is the path's first step. A cookie would also go to every other local port."""

    def __init__(self, app: WSGIApplication, token: str, port: int) -> None:
        self.app, self.token = app, token
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        token, _, path = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if refusal := self._refusal(environ, token):
            start_response("403 Forbidden", [("Content-Type", "text/plain"), *HEADERS.items()])
            return [refusal.encode()]
        environ.update(SCRIPT_NAME=f"/{token}", PATH_INFO=f"/{path}")
        return self.app(environ, start_response)

    def _refusal(self, environ: WSGIEnvironment, token: str) -> str:
        host, origin = environ.get("HTTP_HOST"), environ.get("HTTP_ORIGIN")
        if host not in self.hosts:
            return "This page answers only under the address that `grader review` printed."
        if not hmac.compare_digest(token.encode(), self.token.encode()):
            return "Open the whole address that `grader review` printed. It changes at each start."
        is_reading = environ["REQUEST_METHOD"] in {"GET", "HEAD"}
        is_embedded = (
            environ.get("HTTP_SEC_FETCH_SITE") in {"cross-site", "same-site"}
            and environ.get("HTTP_SEC_FETCH_DEST") != "document"
        )
        if is_embedded or (origin != f"http://{host}" and (origin or not is_reading)):
            return "Requests from other pages are refused."
        return ""
