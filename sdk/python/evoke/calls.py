"""Carries gRPC's calls to the main thread, where debuggers and PyTorch work best."""

import queue
import traceback
from collections.abc import Callable, Iterator
from importlib import resources
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, message_factory

from evoke import notices
from evoke.service import Message, Service

FILE = descriptor_pb2.FileDescriptorProto.FromString(resources.files("evoke").joinpath("protocol.binpb").read_bytes())
MESSAGES = message_factory.GetMessages([FILE])

Work = queue.SimpleQueue[Callable[[], None] | None]  # None ends it


def handler(service: Service[Any], work: Work) -> grpc.GenericRpcHandler:
    methods = {
        m.name: method_handler(getattr(service, m.name), m, work)
        for m in FILE.service[0].method
        if hasattr(service, m.name)
    }
    return grpc.method_handlers_generic_handler(f"{FILE.package}.{FILE.service[0].name}", methods)


def method_handler(method: Callable[[Message], Any], declaration: Message, work: Work) -> grpc.RpcMethodHandler:
    request, reply = MESSAGES[declaration.input_type.lstrip(".")], MESSAGES[declaration.output_type.lstrip(".")]

    def answers(data: bytes, context: grpc.ServicerContext) -> Iterator[bytes]:
        out: queue.SimpleQueue[bytes | str | None] = queue.SimpleQueue()  # replies, and then a traceback or None

        def call() -> None:
            if declaration.server_streaming:
                notices.listeners.append(lambda text: out.put(reply(text=text).SerializeToString()))
            try:
                if (fields := method(request.FromString(data))) is not None:
                    out.put(reply(**fields).SerializeToString())
                out.put(None)
            except Exception:
                out.put(traceback.format_exc())
            finally:
                notices.listeners.clear()

        work.put(call)
        while isinstance(item := out.get(), bytes):
            yield item
        if item is not None:
            text = item.strip().encode(errors="replace")
            if len(text) > 2400:  # a status must fit in a header
                text = text[:800] + b"\n...\n" + text[-1600:]
            context.abort(grpc.StatusCode.UNKNOWN, text.decode(errors="ignore"))

    if declaration.server_streaming:
        return grpc.unary_stream_rpc_method_handler(answers)
    return grpc.unary_unary_rpc_method_handler(lambda data, context: list(answers(data, context))[0])
