"""What all responses share: security headers, error pages, and the health check."""

from flask import Flask, Response, render_template, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from htmx_flask import request as htmx_request
from werkzeug.exceptions import BadRequest, HTTPException

from resolver.errors import InputError
from resolver.limits import MAX_FILE_BYTES
from webapp.access import ANYONE, is_api, needs

_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


def init_app(app: Flask) -> None:
    app.after_request(_add_headers)
    app.register_error_handler(HTTPException, _explain)
    app.register_error_handler(InputError, lambda error: _explain(BadRequest(str(error))))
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


def _explain(error: HTTPException) -> ResponseReturnValue:
    message, status = error.description or error.name, error.code or 500
    if status == 413:
        most = (request.max_content_length or MAX_FILE_BYTES) // 10**6
        message = f"That is too much at once: up to {most} MB can be sent."
    if is_api():
        headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
        return {"error": message, "status": status}, status, headers
    if htmx_request.htmx:
        status = 401 if isinstance(error, CSRFError) else status  # Signing in again mends it.
        return Response(message, status, mimetype="text/plain")
    return render_template("problem.html", name=error.name, message=message), status
