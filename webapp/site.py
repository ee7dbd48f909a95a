"""Where the app is reached: the host names that it answers to, HTTPS, and a sub-path."""

import ipaddress
import re
import socket
from collections.abc import Iterable
from typing import Any

from flask import Flask, Response

from resolver.errors import InputError

_HOST = r"(?P<name>[a-z0-9_.-]+|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?"
_URL = re.compile(rf"(?P<scheme>https?)://{_HOST}(?P<path>(?:/\w[\w.~-]*)*)/?", re.I | re.A)
_USUAL_PORTS = {"http": "80", "https": "443"}
_UNKNOWN_HOST = "This server does not answer to that host name: start it with --url.\n"


class Site:
    """It listens on `host` and `port`; 0 takes any free one. People open `url`, if there is one."""

    def __init__(
        self,
        host: str = "127.0.0.1",
        port: int = 0,
        url: str | None = None,
        proxy: str = "127.0.0.1",
    ) -> None:
        self.host, self.port, self.proxy = host, port, proxy
        self.url = self.prefix = self._scheme = self._authority = ""
        self._names = {"localhost", host.lower()}
        address = _ip_address(host)
        self._is_private = address.is_loopback if address else host.lower() == "localhost"
        if not self._is_private:
            self._names.add(socket.gethostname().lower())
        if not _ip_address(proxy):
            raise InputError(f"--proxy {proxy}: give the proxy's IP address.")
        if url:
            if not (parts := _URL.fullmatch(url.strip())):
                raise InputError(f"--url {url}: write it as https://lab.example.org/anaphora.")
            self._scheme, self.prefix = parts["scheme"].lower(), parts["path"]
            self._names.add(name := parts["name"].lower())
            is_usual = parts["port"] in (None, _USUAL_PORTS[self._scheme])
            self._authority = name if is_usual else f"{name}:{parts['port']}"
            self.url = f"{self._scheme}://{self._authority}{self.prefix}"

    def local_address(self, port: int) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{port}{self.prefix}"

    def init_app(self, app: Flask) -> None:
        app.config["SESSION_COOKIE_SECURE"] = self._scheme == "https"
        app.config["SESSION_COOKIE_PATH"] = self.prefix or "/"
        inner = app.wsgi_app

        def guarded(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
            # Flask's TRUSTED_HOSTS has no way to say "any IP address".
            if not self._answers_to(environ.get("HTTP_HOST", "localhost")):
                return Response(_UNKNOWN_HOST, 400, mimetype="text/plain")(environ, start_response)
            if self.url:  # Links then depend on no header, whatever the proxy passes on.
                environ["HTTP_HOST"], environ["wsgi.url_scheme"] = self._authority, self._scheme
            return inner(environ, start_response)

        app.wsgi_app = guarded  # type: ignore[method-assign]

    def _answers_to(self, header: str) -> bool:
        """A stranger's page can point its own name at this server, but not an IP address."""
        if not (parts := re.fullmatch(_HOST, header.lower(), re.ASCII)):
            return False
        if parts["name"] in self._names:
            return True
        address = _ip_address(parts["name"].strip("[]"))
        return address is not None and (address.is_loopback or not self._is_private)


def _ip_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
