"""The life of a plugin's process: go-plugin's handshake, and its end."""

import os
import shutil
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc

from evoke.components import Annotator
from evoke.service import Service

PROTOCOL_VERSION = 1


def serve(plugin: type[Annotator]) -> None:
    """Answers the host that started this process, until it is done or gone."""
    if os.environ.get("EVOKE_PLUGIN") != "event-detection":
        sys.exit("This is a plugin of Evoke. Name it in a pipeline; it does nothing by itself.")
    host, folder, done = os.getppid(), os.environ["PLUGIN_UNIX_SOCKET_DIR"], threading.Event()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the host
    handshake = os.dup(1)
    os.dup2(2, 1)  # so that a stray print does no harm

    def shut_down(_: bytes, __: grpc.ServicerContext) -> bytes:
        done.set()
        return b""

    controller = grpc.method_handlers_generic_handler("plugin.GRPCController", {"Shutdown": grpc.unary_unary_rpc_method_handler(shut_down)})
    server = grpc.server(ThreadPoolExecutor(2), [Service(plugin).handler(), controller], options=[("grpc.max_receive_message_length", -1)])
    socket = os.path.join(folder, "plugin")
    server.add_insecure_port("unix:" + socket)  # only its owner can enter the folder
    server.start()
    os.write(handshake, f"1|{PROTOCOL_VERSION}|unix|{socket}|grpc\n".encode())
    while not done.wait(0.1):
        if os.getppid() != host:
            shutil.rmtree(folder, ignore_errors=True)
            break
    server.stop(0.1).wait(1)
    os._exit(0)  # a call may still be running
