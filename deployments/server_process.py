"""Prefect's server as a child process that ends when its parent does, even by kill -9."""

import gc
import os
import socket
import sys
import threading


def main(port: int, with_ui: bool) -> None:
    # Listening first lets the parent's first request wait in the queue, with no polling.
    listener = socket.create_server(("127.0.0.1", port))
    print(listener.getsockname()[1], flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    gc.disable()  # importing Prefect makes millions of objects, none of them garbage
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=not with_ui, final=True)
    gc.freeze()
    gc.enable()
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2))

    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)  # returns when the parent closes the pipe, or dies
        server.should_exit = True

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run(sockets=[listener])
    os._exit(0)  # it has shut down in order; unloading the modules would take another second


if __name__ == "__main__":
    main(int(sys.argv[1]), with_ui=sys.argv[2] == "ui")
