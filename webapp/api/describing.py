"""A view's type annotations both check its input and describe it in OpenAPI."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from http import HTTPStatus
from importlib.metadata import version
from typing import Annotated, Any, get_type_hints

import msgspec
from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue
from msgspec import Meta, Struct

from webapp.access import ANYONE, API_PREFIX, needs

MOST_BODY_BYTES = 20_000_000

Id = Annotated[int, Meta(ge=1, le=2**53)]

blueprint = Blueprint("api", __name__, url_prefix=API_PREFIX)

# To JSON Schema 7.0 is an integer, and some languages write it so.
_DECODER = msgspec.json.Decoder(float_hook=lambda n: int(f) if (f := float(n)).is_integer() else f)
_ERRORS = {
    400: "The request is malformed.",
    401: "The token is missing or revoked.",
    403: "The token's owner may not do this.",
    404: "There is no such thing.",
    409: "The request does not fit what is stored.",
    413: "The body is too large.",
    415: "The body is not JSON.",
    429: "Too many requests are waiting; see Retry-After.",
    503: "The worker did not answer in time.",
}


class Paging(Struct):
    after: Annotated[int, Meta(ge=0, le=2**53, description="The `next` of the page before.")] = 0
    limit: Annotated[int, Meta(ge=1, le=500)] = 100


class Problem(Struct):
    error: str
    status: int


@dataclass(frozen=True)
class _Operation:
    method: str
    path: str
    role: str
    status: int
    view: Callable[..., Any]
    types: dict[str, Any]


_OPERATIONS: list[_Operation] = []


def operation(method: str, path: str, role: str, status: int = 200) -> Callable:
    """The view may take `query` and `body`, and numbers from its path."""

    def register(view: Callable[..., Any]) -> Callable[..., Any]:
        types = get_type_hints(view, include_extras=True)
        _OPERATIONS.append(_Operation(method, path, role, status, view, types))

        @wraps(view)
        def handle(**given: Any) -> Response:
            answer = view(**given, **_read_input(types))
            return Response(msgspec.json.encode(answer), status, mimetype="application/json")

        blueprint.add_url_rule(path, view_func=needs(role)(handle), methods=[method])
        return view

    return register


@blueprint.get("/openapi.json")
@needs(ANYONE)
def openapi() -> ResponseReturnValue:
    return _description() | {"servers": [{"url": request.script_root + API_PREFIX}]}


def _read_input(types: dict[str, Any]) -> dict[str, Any]:
    found = {}
    try:
        if "query" in types:
            names = types["query"].__struct_fields__
            if odd := [n for n, given in request.args.lists() if n not in names or len(given) > 1]:
                abort(400, f"The parameter {odd[0]!r} is unknown or repeated.")
            found["query"] = msgspec.convert(request.args.to_dict(), types["query"], strict=False)
        if "body" in types:
            request.max_content_length = MOST_BODY_BYTES
            if not request.is_json:
                abort(415, "Send JSON, with Content-Type: application/json.")
            found["body"] = msgspec.convert(_DECODER.decode(request.get_data()), types["body"])
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        abort(400, str(error))
    return found


@cache
def _description() -> dict[str, Any]:
    types = [Problem, *(shape for o in _OPERATIONS for shape in o.types.values())]
    schemas, components = msgspec.json.schema_components(
        types, ref_template="#/components/schemas/{name}"
    )
    schema_of = dict(zip(types, schemas, strict=True))

    def content(shape: Any) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": schema_of[shape]}}}

    errors = {str(code): {"description": why} | content(Problem) for code, why in _ERRORS.items()}
    paths: dict[str, dict[str, Any]] = {}
    for o in _OPERATIONS:
        parameters = [
            {"name": name, "in": "path", "required": True, "schema": schema_of[o.types[name]]}
            for name in re.findall(r":(\w+)>", o.path)
        ]
        if "query" in o.types:
            fields = components[o.types["query"].__name__]["properties"]
            parameters += [{"name": n, "in": "query", "schema": s} for n, s in fields.items()]
        summary, _, details = (inspect.getdoc(o.view) or "").partition("\n\n")
        success = {"description": HTTPStatus(o.status).phrase} | content(o.types["return"])
        described = {
            "operationId": o.view.__name__,
            "summary": summary,
            "description": f"Needs the role of {o.role}. {details}".strip(),
            "parameters": parameters,
            "responses": {str(o.status): success}
            | {code: {"$ref": f"#/components/responses/{code}"} for code in errors},
        }
        if "body" in o.types:
            described["requestBody"] = {"required": True} | content(o.types["body"])
        paths.setdefault(re.sub(r"<\w+:(\w+)>", r"{\1}", o.path), {})[o.method.lower()] = described
    return {
        "openapi": "3.1.0",
        "info": {"title": "Anaphora Workbench", "version": version("anaphora-workbench")},
        "paths": paths,
        "security": [{"token": []}],
        "components": {
            "schemas": components,
            "responses": errors,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
