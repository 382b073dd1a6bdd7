"""The life of a plugin's process: go-plugin's handshake, and its end."""

import contextlib
import io
import os
import queue
import shutil
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from evoke.components import Component
from evoke.service import service_of

PROTOCOL_VERSION = 1

# Standard output is for the handshake alone. It is set aside as early as can be, so that a stray print does no harm.
hosted = os.environ.get("EVOKE_PLUGIN") == "event-detection"
host = os.getppid()
if hosted:
    del os.environ["EVOKE_PLUGIN"]  # the plugin's own children are not plugins
    handshake = os.dup(1)
    os.dup2(2, 1)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # the other plugins need the cores between calls


def serve(plugin: type[Component]) -> None:
    """Answers the host that started this process, until it is done or gone.

    If the program is run with the argument --debug, as under a debugger, it waits for hosts to attach, and prints how.
    """
    import grpc  # here, since evoke.spark has no need of it

    from evoke import calls

    if hosted:
        socket = Path(os.environ["PLUGIN_UNIX_SOCKET_DIR"], "plugin")
    elif "--debug" in sys.argv[1:]:
        socket = attach_folder() / plugin.name
    else:
        sys.exit(
            f"This is a plugin of Evoke; see: evoke plugins describe {plugin.name}\nTo debug it, run it with --debug."
        )

    def shut_down(_: bytes, __: grpc.ServicerContext) -> bytes:
        work.put(None)
        return b""

    work: calls.Work = queue.SimpleQueue()
    controller = grpc.method_handlers_generic_handler(
        "plugin.GRPCController", {"Shutdown": grpc.unary_unary_rpc_method_handler(shut_down)}
    )
    server = grpc.server(
        ThreadPoolExecutor(4),
        [calls.handler(service_of(plugin), work), controller],
        options=[("grpc.max_receive_message_length", -1)],
    )
    server.add_insecure_port(f"unix:{socket}")  # only its owner can enter the folder
    server.start()
    if hosted:
        threading.Thread(target=exit_without_host, args=[socket.parent], daemon=True).start()
        os.write(handshake, f"1|{PROTOCOL_VERSION}|unix|{socket}|grpc\n".encode())
    else:
        print(
            f"{plugin.name} is waiting. In the shell where you run evoke:\n"
            f"  export EVOKE_ATTACH='{plugin.name}={socket}'",
            file=sys.stderr,
            flush=True,
        )
    try:
        with contextlib.suppress(KeyboardInterrupt):
            while call := work.get():
                call()
    except SystemExit as stop:
        print("exit:", stop.code, file=sys.stderr, flush=True)
        os._exit(1)  # gRPC's threads would wait for its answer
    server.stop(0.1).wait(1)
    os._exit(0)


def attach_folder() -> Path:
    folder = Path(
        os.environ.get("EVOKE_CACHE") or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "evoke"),
        "attach",
    ).absolute()
    folder.mkdir(0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder


def exit_without_host(sockets: Path) -> None:
    """A host that is killed outright cannot stop its plugins itself."""
    while os.getppid() == host:
        time.sleep(0.2)
    shutil.rmtree(sockets, ignore_errors=True)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(1)
