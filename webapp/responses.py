"""What all responses share: security headers, error pages, and the health check."""

import logging

from flask import Flask, Response, render_template, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from htmx_flask import request as htmx_request
from werkzeug.exceptions import BadRequest, HTTPException, ServiceUnavailable

from annotator.storage import StorageError, explain
from resolver.errors import InputError
from resolver.limits import MAX_FILE_BYTES
from webapp.access import ANYONE, is_api, needs
from webapp.context import workspace

_POLICY = (
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)

log = logging.getLogger(__name__)


def init_app(app: Flask) -> None:
    app.after_request(_add_headers)
    app.register_error_handler(HTTPException, _explain)
    app.register_error_handler(InputError, lambda error: _explain(BadRequest(str(error))))
    app.register_error_handler(StorageError, _explain_storage)
    app.register_error_handler(OSError, _explain_storage)
    app.add_url_rule("/healthz", view_func=healthz)


@needs(ANYONE)
def healthz() -> ResponseReturnValue:
    return {"status": "ok"}


def _add_headers(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"  # Back must not show an outdated answer.
        response.vary.add("HX-Request")
    return response


def _explain_storage(raised: Exception) -> ResponseReturnValue:
    """A 503, since the browser keeps an answer that gets one and sends it again."""
    error = raised if isinstance(raised, StorageError) else explain(workspace().home, raised)
    if not error:
        raise raised
    log.error("%s", error)
    return _explain(ServiceUnavailable(error.without_path))


def _explain(error: HTTPException) -> ResponseReturnValue:
    message, status = error.description or error.name, error.code or 500
    if status == 413:
        most = (request.max_content_length or MAX_FILE_BYTES) // 10**6
        message = f"That is too much at once: up to {most} MB can be sent."
    headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    if is_api():
        return {"error": message, "status": status}, status, headers
    if htmx_request.htmx and isinstance(error, CSRFError):
        status = 401  # Signing in again mends it.
    if htmx_request.htmx or status in {429, 503}:  # A page would ask the database who is there.
        return Response(message, status, headers, mimetype="text/plain")
    return render_template("problem.html", name=error.name, message=message), status, headers
