"""Starting the server safely."""

import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from cardiorisk.common.errors import InputError
from cardiorisk.common.options import option
from cardiorisk.model.model import Model
from cardiorisk.server.app import create_app
from cardiorisk.server.guard import is_loopback

SHORTEST_TOKEN = 16  # too many characters to guess


def serve(
    model: Model, host: str, port: int, token: str | None, tell: Callable[[str], None]
) -> None:
    if token is None and not is_loopback(host):
        raise InputError(
            f"Listening on {host} lets other machines in, so it needs a token. Set "
            f"CARDIORISK_TOKEN or {option('token')} to a secret of {SHORTEST_TOKEN} or more "
            "characters.",
            option="token",
        )
    if token is not None and (len(token) < SHORTEST_TOKEN or not token.isascii()):
        raise InputError(f"The token must have {SHORTEST_TOKEN} or more ASCII characters.")
    if not 0 <= port < 2**16:
        raise InputError(f"Cannot listen on port {port}; expected 0 to 65535.")
    app = create_app(model, token)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host} port {port}: {error}. Try another {option('port')}.",
            option="port",
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"[{host}]" if ":" in host else host
    tell(f"Serving on http://{address}:{listener.getsockname()[1]}/ until Ctrl-C.")
    if not is_loopback(host):
        tell("Traffic is not encrypted: put a TLS proxy in front before sending patient data.")
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", ws="none", timeout_graceful_shutdown=3
    )
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
