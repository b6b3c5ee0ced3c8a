"""The application, and the loopback server that runs it."""

import os
import secrets
import socket
from typing import Any

from flask import Flask, Response, g, jsonify, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from grader.errors import GraderError
from grader.record.deciding import Conflict
from grader.review import actions, pages, work
from grader.review.desk import Desk, environment
from grader.review.guard import HEADERS, HOST, Guard
from grader.values.show import printable

_LARGEST_REQUEST = 1_000_000


class _Handler(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log(self, type: str, message: str, *args: Any) -> None:
        """Say nothing: every address holds the token."""


def make_app(desk: Desk) -> Flask:
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=_LARGEST_REQUEST, SEND_FILE_MAX_AGE_DEFAULT=86_400)
    app.extensions["desk"] = desk
    for module in (pages, work, actions):
        app.register_blueprint(module.routes)
    for kind in (GraderError, OSError, HTTPException):
        app.register_error_handler(kind, _refusal)
    app.after_request(_with_headers)
    return app


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _refusal(error: Exception) -> tuple[Response | str, int]:
    message, status = str(error), 409 if isinstance(error, Conflict) else 400
    if isinstance(error, HTTPException):
        status = error.code or 400
        message = "There is no such page. Was the class regraded?" if status == 404 else error.name
    elif isinstance(error, OSError):
        message, status = f"The record could not be read or written: {error.strerror}.", 500
    message = g.get("veil", printable)(message)
    if request.headers.get("Accept", "").startswith("text/html"):
        page = environment().get_template("refusal.html")
        return page.render(root=request.script_root, message=message), status
    return jsonify(message=message, seen=getattr(error, "seen", None)), status


def listen(desk: Desk, port: int) -> tuple[BaseWSGIServer, str]:
    """Return a server that is ready to run, and its address."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        why = os.strerror(error.errno or 0)
        raise GraderError(f"Port {port} cannot be used: {why}. Leave out --port.") from error
    with listener:
        port, token = listener.getsockname()[1], secrets.token_urlsafe(18)
        app = Guard(make_app(desk), token, port)
        server = make_server(
            HOST, port, app, threaded=True, request_handler=_Handler, fd=listener.fileno()
        )
    for template in environment().list_templates(extensions=["html"]):
        environment().get_template(template)
    return server, f"http://{HOST}:{port}/{token}/"
