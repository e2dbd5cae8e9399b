"""Starting the local service."""

import logging
import os
import socket
from pathlib import Path

from rhetorica.errors import InputError, require_extra
from rhetorica.progress import log

_SHORTEST_TOKEN = 16


def serve(
    study: str | Path | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8765,
    token: str | None = None,
    model: str | Path = "default",
) -> None:
    """Serve until interrupted. `study` is a study folder, or a folder in which to keep uploads' studies."""
    require_extra("serve", "fastapi", "uvicorn")
    import uvicorn

    from rhetorica.service.app import create_app
    from rhetorica.service.guard import is_loopback

    token = token or os.environ.get("RHETORICA_TOKEN") or None
    if not is_loopback(host) and len(token or "") < _SHORTEST_TOKEN:
        raise InputError(
            f"other machines could reach {host or 'every address'}, so a token is needed",
            f"Set RHETORICA_TOKEN, or --token, to a secret of at least {_SHORTEST_TOKEN} characters.",
        )
    app = create_app(study, token, model)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}:{port} ({error})", "Choose another --port.") from None
    # Or a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    log.info("Serving on %s%s (Ctrl-C stops it).", address, "?token=YOUR_TOKEN" if token else "")
    # From here on, messages about each request's rows would only be noise.
    log.setLevel(max(log.level, logging.ERROR))
    with listener:
        uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])
