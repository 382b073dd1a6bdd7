"""Turns the host's gRPC calls into calls of one component."""

import json
import traceback
from collections.abc import Callable
from importlib import resources
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, message_factory

from evoke.components import Annotator, Sentence

FILE = descriptor_pb2.FileDescriptorProto.FromString(resources.files("evoke").joinpath("protocol.binpb").read_bytes())
MESSAGES = message_factory.GetMessages([FILE])


class Service:
    """Each method answers the call of its name in evoke.proto, with the fields of the reply."""

    def __init__(self, plugin: type[Annotator]) -> None:
        self.plugin = plugin

    def Describe(self, _: object) -> dict[str, Any]:
        p = self.plugin
        doc = (p.__doc__ or "").strip().partition("\n")[0]
        return {"data": json.dumps({"name": p.name, "version": p.version, "doc": doc, "kind": "annotator", "layers": p.layers}).encode()}

    def Configure(self, _: object) -> dict[str, Any]:
        self.component = self.plugin()
        return {}

    def Annotate(self, batch: Any) -> dict[str, Any]:  # noqa: ANN401  # its class is made at run time
        sentences = [
            Sentence(list(s.words), list(zip(s.offsets[::2], s.offsets[1::2], strict=True)), {k: list(v.values) for k, v in s.layers.items()})
            for s in batch.sentences
        ]
        return {"layers": {name: {"values": values} for name, values in self.component.annotate(sentences).items()}}

    def handler(self) -> grpc.GenericRpcHandler:
        methods = {
            m.name: unary(getattr(self, m.name), m.input_type.lstrip("."), m.output_type.lstrip(".")) for m in FILE.service[0].method if hasattr(self, m.name)
        }
        return grpc.method_handlers_generic_handler(f"{FILE.package}.{FILE.service[0].name}", methods)


def unary(method: Callable[[object], dict[str, Any]], request: str, reply: str) -> grpc.RpcMethodHandler:
    def answer(data: bytes, context: grpc.ServicerContext) -> bytes:
        try:
            return bytes(MESSAGES[reply](**method(MESSAGES[request].FromString(data))).SerializeToString())
        except Exception:
            context.abort(grpc.StatusCode.UNKNOWN, traceback.format_exc()[-2000:].strip())  # a status must fit in a header
            raise

    return grpc.unary_unary_rpc_method_handler(answer)
