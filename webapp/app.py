"""The app factory, which only wires."""

from flask import Flask
from flask_wtf import CSRFProtect
from htmx_flask import Htmx

from annotator.home import shipped_folder
from annotator.workspace import Workspace
from resolver.limits import MAX_DOCUMENT_CHARACTERS, MAX_FILE_BYTES
from webapp import access, api, context, responses, throttle, wording
from webapp.screens import SCREENS, answer
from webapp.site import Site

MOST_UPLOADED_FILES = 10_000


def create_app(workspace: Workspace, site: Site | None = None) -> Flask:
    app = Flask(
        __name__,
        template_folder=shipped_folder(__file__, "templates"),
        static_folder=shipped_folder(__file__, "static"),
    )
    app.config.update(
        SECRET_KEY=workspace.secret_key,
        SESSION_COOKIE_NAME="anaphora",
        SESSION_COOKIE_SAMESITE="Lax",
        WTF_CSRF_TIME_LIMIT=None,  # An annotation page stays open all day.
        MAX_CONTENT_LENGTH=MAX_FILE_BYTES,
        MAX_FORM_MEMORY_SIZE=12 * MAX_DOCUMENT_CHARACTERS,  # Up to 12 bytes each, URL-encoded.
        MAX_FORM_PARTS=MOST_UPLOADED_FILES,
    )
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    Htmx(app)
    context.init_app(app, workspace)
    (site or Site()).init_app(app)
    throttle.init_app(app)
    access.init_app(app)
    CSRFProtect(app).exempt(api.blueprint)
    responses.init_app(app)
    wording.init_app(app)
    for name in wording.SCREENS.values():
        app.register_blueprint(answer.blueprint, name=name, url_prefix=f"/{name}")
    for screen in (*SCREENS, api):
        app.register_blueprint(screen.blueprint)
    return app
