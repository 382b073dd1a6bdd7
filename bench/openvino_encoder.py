"""Runs a BERT in OpenVINO: as it chooses, in float32, in bfloat16, or in int8 after NNCF's quantization."""

import os
from pathlib import Path

os.environ |= {"OPENVINO_TELEMETRY_OPTOUT": "1", "NNCF_CI": "1"}  # before they are imported

import openvino
import torch
from torch import Tensor
from transformers import BertModel

HINTS = {"default": {}, "float32": {"INFERENCE_PRECISION_HINT": "f32"}}
HINTS["bfloat16"] = {"INFERENCE_PRECISION_HINT": "bf16"}


class LastLayer(torch.nn.Module):
    def __init__(self, bert: BertModel) -> None:
        super().__init__()
        self.bert = bert

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        hidden: Tensor = self.bert(input_ids=ids, attention_mask=mask).last_hidden_state
        return hidden


def export(bert: BertModel, batches: list[tuple[Tensor, Tensor]], folder: Path) -> None:
    """Writes full.xml and int8.xml. The batches, of ids and masks, calibrate the latter."""
    import nncf

    module = LastLayer(bert).eval()
    padded = next(batch for batch in batches if not batch[1].all())  # so that the trace keeps the mask
    model = openvino.convert_model(module, example_input=padded)
    openvino.save_model(model, folder / "full.xml", compress_to_fp16=False)
    samples = nncf.Dataset([[ids.numpy(), mask.numpy()] for ids, mask in batches])
    quantized = nncf.quantize(model, samples, model_type=nncf.ModelType.TRANSFORMER, subset_size=len(batches))
    openvino.save_model(quantized, folder / "int8.xml", compress_to_fp16=False)

    ids, mask = batches[-1]
    got = Encoder(folder, "float32")(ids, mask)
    torch.testing.assert_close(got[mask > 0], module(ids, mask)[mask > 0], atol=1e-3, rtol=0)


class Encoder:
    def __init__(self, folder: Path, precision: str, quantized: bool = False) -> None:
        """In a quantized encoder, the precision is that of all but the products."""
        path = folder / ("int8.xml" if quantized else "full.xml")
        self.model = openvino.Core().compile_model(path, "CPU", HINTS[precision])

    def __call__(self, ids: Tensor, mask: Tensor) -> Tensor:
        return torch.from_numpy(self.model([ids.numpy(), mask.numpy()], share_outputs=True)[0])
