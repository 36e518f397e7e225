"""moto's S3 on loopback, behind the faults of a real store."""

import random
import threading
from contextlib import contextmanager
from urllib.parse import parse_qs

from moto.moto_server.werkzeug_app import create_backend_app
from moto.s3.models import s3_backends
from werkzeug.serving import WSGIRequestHandler, make_server

from support import free_port


class _Quiet(WSGIRequestHandler):
    def log(self, *arguments):
        pass


class S3Server:
    def __init__(self):
        self.port, self.requests, self.throttled = free_port(), [], 0
        self.throttle = 0.0  # the share of requests that get SlowDown
        self.prefix = None  # if set, the credentials are good for these keys alone
        self.before = lambda method, key: None  # each request
        self._moto, self._draw, self._one_at_a_time = create_backend_app("s3"), random.Random(0), threading.Lock()
        s3_backends.reset()

    def start(self):
        self._server = make_server("127.0.0.1", self.port, self._answer, threaded=True, request_handler=_Quiet)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    @contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def _answer(self, request, respond):
        key, query = request["PATH_INFO"].lstrip("/").partition("/")[2], request["QUERY_STRING"]
        self.requests.append((request["REQUEST_METHOD"], key, query))
        self.before(request["REQUEST_METHOD"], key)
        if self._draw.random() < self.throttle:
            self.throttled += 1
            return _refuse(request, respond, "503 Slow Down", "SlowDown")
        if self.prefix and not (key or parse_qs(query).get("prefix", [""])[0]).startswith(self.prefix):
            return _refuse(request, respond, "403 Forbidden", "AccessDenied")

        def respond_as_s3(status, headers):
            """To those who may not list the whole bucket, it does not admit that a key is missing."""
            return respond("403 Forbidden" if self.prefix and status.startswith("404") else status, headers)

        with self._one_at_a_time:  # moto cannot read an object while it is replaced
            return list(self._moto(request, respond_as_s3))


def _refuse(request, respond, status, code):
    request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
    respond(status, [("Content-Type", "application/xml")])
    return [f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode()]
