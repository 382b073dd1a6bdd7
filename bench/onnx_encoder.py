"""Runs a BERT in ONNX Runtime, with its fused operators for transformers."""

from pathlib import Path
from typing import Any

import onnx
import onnxruntime
import torch
from onnx import helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor
from transformers import BertModel


def export(bert: BertModel, folder: Path) -> None:
    """Writes float32.onnx and int8.onnx.

    The graph is the one that ONNX Runtime's optimizer aims at. It is written out here because
    that optimizer does not recognise the attention of today's transformers, and would leave it slow.
    """
    config = bert.config
    nodes: list[onnx.NodeProto] = []
    weights: list[onnx.TensorProto] = []

    def add(op: str, *inputs: str | Tensor, outputs: int = 1, **attributes: Any) -> str:  # noqa: ANN401
        names = [x if isinstance(x, str) else f"w{len(nodes)}_{i}" for i, x in enumerate(inputs)]
        weights.extend(
            numpy_helper.from_array(x.detach().numpy(), name)
            for x, name in zip(inputs, names, strict=True)
            if isinstance(x, Tensor)
        )
        name = f"n{len(nodes)}"
        nodes.append(
            helper.make_node(
                op,
                names,
                [name, "lengths"][:outputs],
                name,
                domain="" if op == "MatMul" else "com.microsoft",
                **attributes,
            )
        )
        return name

    def residual(x: str, skip: str, block: Any) -> str:  # noqa: ANN401
        norm = block.LayerNorm
        return add(
            "SkipLayerNormalization",
            add("MatMul", x, block.dense.weight.T),
            skip,
            norm.weight,
            norm.bias,
            block.dense.bias,
            epsilon=norm.eps,
        )

    e: Any = bert.embeddings
    tables = e.word_embeddings.weight, e.position_embeddings.weight, e.token_type_embeddings.weight
    h = add(
        "EmbedLayerNormalization",
        "ids",
        "segments",
        *tables,
        e.LayerNorm.weight,
        e.LayerNorm.bias,
        "mask",
        outputs=2,
        epsilon=e.LayerNorm.eps,
    )
    layer: Any
    for layer in bert.encoder.layer:
        qkv = layer.attention.self.query, layer.attention.self.key, layer.attention.self.value
        attended = add(
            "Attention",
            h,
            torch.cat([x.weight for x in qkv]).T,
            torch.cat([x.bias for x in qkv]),
            "lengths",
            num_heads=config.num_attention_heads,
        )
        h = residual(attended, h, layer.attention.output)
        h = residual(
            add("BiasGelu", add("MatMul", h, layer.intermediate.dense.weight.T), layer.intermediate.dense.bias),
            h,
            layer.output,
        )
    inputs = [
        helper.make_tensor_value_info(name, onnx.TensorProto.INT32, ["batch", "length"])
        for name in ("ids", "segments", "mask")
    ]
    output = helper.make_tensor_value_info(h, onnx.TensorProto.FLOAT, ["batch", "length", config.hidden_size])
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    onnx.save(
        helper.make_model(
            helper.make_graph(nodes, "bert", inputs, [output], weights), opset_imports=versions, ir_version=9
        ),
        folder / "float32.onnx",
    )
    quantize_dynamic(
        folder / "float32.onnx",
        folder / "int8.onnx",
        ["MatMul", "Attention"],
        True,
        True,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )

    ids, mask = torch.arange(1000, 1018).reshape(2, 9), torch.tensor([[1] * 9, [1] * 5 + [0] * 4])
    torch.testing.assert_close(
        Encoder(folder / "float32.onnx")(ids, mask)[mask > 0],
        bert.eval()(ids, mask).last_hidden_state[mask > 0],
        atol=1e-3,
        rtol=0,
    )


class Encoder:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        self.session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def __call__(self, ids: Tensor, mask: Tensor) -> Tensor:
        inputs = {"ids": ids.int().numpy(), "segments": 0 * ids.int().numpy(), "mask": mask.int().numpy()}
        return torch.from_numpy(self.session.run(None, inputs)[0])
