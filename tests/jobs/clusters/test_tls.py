import socket
import ssl
import threading
from contextlib import ExitStack

import pytest

from queens_jobs.clusters import tls


def test_a_broken_tls_connection_does_not_break_a_healthy_one():
    """This can fail only with a recent Python and OpenSSL, which `make test-newest` has."""
    security = tls.Security.temporary()
    contexts = (
        security.get_listen_args("scheduler")["ssl_context"],
        security.get_connection_args("worker")["ssl_context"],
    )
    with ExitStack() as sockets:

        def connected():
            ours, theirs = (
                sockets.enter_context(context.wrap_socket(end, is_server, do_handshake_on_connect=False))
                for context, end, is_server in zip(contexts, socket.socketpair(), (True, False), strict=True)
            )
            (other := threading.Thread(target=theirs.do_handshake)).start()
            ours.do_handshake()
            other.join()
            return ours, theirs

        (healthy, _), (broken, leaving) = connected(), connected()
        healthy.setblocking(False)
        leaving.close()
        with pytest.raises(OSError):
            broken.send(b"are you there?")
        with pytest.raises(ssl.SSLWantReadError):
            healthy.recv(1)
