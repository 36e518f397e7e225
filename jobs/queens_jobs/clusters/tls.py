"""TLS sockets that one broken connection cannot take down with it.

OpenSSL keeps a queue of errors for each thread, and CPython does not clear it before a read or a write
(https://github.com/python/cpython/issues/148594). Dask serves all connections from one thread. So with a recent
OpenSSL, a worker that leaves can raise BrokenPipeError on any other connection.
"""

import ssl
from typing import Any

import distributed

_BLANK_CONTEXT, _BLANK_BUFFER = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.MemoryBIO()


def _clear_errors() -> None:
    """Clear this thread's queue. Python has no function for that, but does it when it makes a connection object."""
    _BLANK_CONTEXT.wrap_bio(_BLANK_BUFFER, _BLANK_BUFFER, server_side=True)


class _Socket(ssl.SSLSocket):
    def do_handshake(self, *arguments: Any, **keywords: Any) -> None:
        _clear_errors()
        super().do_handshake(*arguments, **keywords)

    def read(self, *arguments: Any, **keywords: Any) -> bytes:
        _clear_errors()
        return super().read(*arguments, **keywords)

    def send(self, *arguments: Any, **keywords: Any) -> int:
        _clear_errors()
        return super().send(*arguments, **keywords)


class Security(distributed.Security):
    """Dask's TLS settings, with our sockets. Nothing else in the user's process is affected."""

    def get_connection_args(self, role: str) -> dict[str, Any]:
        return _with_our_sockets(super().get_connection_args(role))

    def get_listen_args(self, role: str) -> dict[str, Any]:
        return _with_our_sockets(super().get_listen_args(role))


def _with_our_sockets(arguments: dict[str, Any]) -> dict[str, Any]:
    if context := arguments["ssl_context"]:
        context.sslsocket_class = _Socket
    return arguments


def use_in_this_process() -> None:
    """Give our sockets to every TLS connection of a process that is wholly ours."""
    ssl.SSLContext.sslsocket_class = _Socket
