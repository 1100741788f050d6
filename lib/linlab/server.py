"""A Jupyter server extension that sends the kernel's messages on without delay.

By default, TCP holds a short message back until the one before it is acknowledged (Nagle's
algorithm). Each picture of a drag follows a "busy" message, so it would wait some 40 ms, which is
longer than all the rest of its trip. Installing linlab enables this, through server.json.
"""

from typing import Any


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    settings = server.web_app.settings
    connection = settings["kernel_websocket_connection_class"]

    def connect(self: Any) -> Any:
        self.websocket_handler.set_nodelay(True)
        return connection.connect(self)

    prompt = type(connection.__name__, (connection,), {"connect": connect})
    settings["kernel_websocket_connection_class"] = prompt
