"""A local server that answers as the MediaWiki API does, about a few invented pages."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlparse

REDIRECTS = {"Veltra": "Veltrapine"}
ARTICLES = {
    "Veltrapine": (
        "Veltrapine is an invented medication.",
        ["Antibiotics", "Qqq stubs", "Triazqqles", "Zzz agents"],
    ),
    "Nelin": ("Nelin is invented.", ["Human adaptor proteins by organ"]),
}
HIDDEN_CATEGORY = "Articles"
DISAMBIGUATIONS = {
    "Saponex": "'''Saponex''' may be:\n* [[Saponex (adjuvant)|a drug]]\n"
    "== Places ==\n** ''[[Saponex, Mars]]'', near [[Olympus]]\n==See also==\n* [[Soap]]",
    "Nel": "* [[Nelin]], a protein",
}
CATEGORIES_A_REPLY = 2


def reply_to(query):
    title = query["titles"][:1].upper() + query["titles"][1:]
    title = REDIRECTS.get(title, title) if "redirects" in query else title
    page, reply = {"ns": 0, "title": title}, {}
    if title in DISAMBIGUATIONS:
        page["pageprops"] = {"disambiguation": ""}
        if query["prop"] == "revisions":
            page["revisions"] = [{"slots": {"main": {"content": DISAMBIGUATIONS[title]}}}]
    elif title in ARTICLES:
        extract, names = ARTICLES[title]
        names = names if query.get("clshow") == "!hidden" else [HIDDEN_CATEGORY, *names]
        start = int(query.get("clcontinue", 0))
        page["categories"] = [
            {"ns": 14, "title": f"Category:{n}"} for n in names[start:][:CATEGORIES_A_REPLY]
        ]
        page |= {} if start else {"extract": extract}
        if start + CATEGORIES_A_REPLY < len(names):
            reply["continue"] = {
                "clcontinue": str(start + CATEGORIES_A_REPLY),
                "continue": "||pageprops|extracts",
            }
    else:
        page["missing"] = True
    return reply | {"query": {"pages": [page]}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        query = dict(parse_qsl(urlparse(self.path).query))
        self.server.requests.append((query, self.headers["User-Agent"], time.monotonic()))
        status, headers, body = (
            self.server.scripted.pop(0) if self.server.scripted else (200, {}, reply_to(query))
        )
        if status is None:  # Hangs until the test is over.
            self.server.closing.wait()
            return
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@contextmanager
def wikipedia_server():
    """Replies put in `scripted` are given first."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.scripted, server.closing = [], [], threading.Event()
        server.api = f"http://127.0.0.1:{server.server_port}/w/api.php"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
