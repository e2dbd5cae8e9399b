"""Writing a PyTorch encoder as int8 ONNX, and reading one back to train it further."""

import copy
import logging
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from transformers import AttentionInterface

# Seven bits: processors without VNNI add pairs of products in 16 bits, and eight would overflow.
_MATRIX_RANGE = 64
_EMBEDDING_RANGE = 127
_MICROSOFT = "com.microsoft"


def _quantise(weights: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    scale = (weights.detach().abs().amax(1) / limit).clamp(min=1e-12)
    return (weights.detach() / scale[:, None]).round().to(torch.int8), scale


def _fused(name: str, inputs: list[Tensor | None], shape: Any, **attributes: Any) -> Tensor:
    return torch.onnx.ops.symbolic(
        f"{_MICROSOFT}::{name}",
        inputs,
        attributes,
        dtype=torch.float32,
        shape=shape,
        version=1,
    )


class _Int8Linear(nn.Module):
    columns: Tensor
    scale: Tensor

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        rows, scale = _quantise(linear.weight, _MATRIX_RANGE)
        self.register_buffer("columns", rows.T.contiguous())
        self.register_buffer("scale", scale)
        self.bias = linear.bias

    def forward(self, values: Tensor) -> Tensor:
        inputs = [values, self.columns, self.scale, None, self.bias]
        return _fused("DynamicQuantizeMatMul", inputs, (*values.shape[:-1], len(self.scale)))


class Int8Embedding(nn.Module):
    rows: Tensor
    scale: Tensor

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        rows, scale = _quantise(embedding.weight, _EMBEDDING_RANGE)
        self.register_buffer("rows", rows)
        self.register_buffer("scale", scale[:, None])

    def forward(self, ids: Tensor) -> Tensor:
        gather = nn.functional.embedding
        return gather(ids, self.rows).float() * gather(ids, self.scale)


class WholeLstm(nn.Module):
    """A BiLSTM as ONNX's own operator. The exporter would unroll PyTorch's to one fixed length."""

    inputs: Tensor
    recurrent: Tensor
    biases: Tensor

    def __init__(self, lstm: nn.LSTM) -> None:
        super().__init__()

        def both_ways(name: str) -> Tensor:
            # PyTorch orders the gates i, f, g, o; ONNX orders them i, o, f, g.
            sides = (getattr(lstm, f"{name}_l0{side}").detach().chunk(4) for side in ("", "_reverse"))
            return torch.stack([torch.cat([gates[place] for place in (0, 3, 1, 2)]) for gates in sides])

        self.register_buffer("inputs", both_ways("weight_ih"))
        self.register_buffer("recurrent", both_ways("weight_hh"))
        self.register_buffer("biases", torch.cat([both_ways("bias_ih"), both_ways("bias_hh")], 1))

    def forward(self, tokens: Tensor) -> tuple[None, tuple[Tensor, None]]:
        cells = self.recurrent.shape[2]
        _, last = torch.onnx.ops.symbolic_multi_out(
            "LSTM",
            [tokens.transpose(0, 1), self.inputs, self.recurrent, self.biases],
            {"direction": "bidirectional", "hidden_size": cells},
            dtypes=[torch.float32] * 2,
            shapes=[(tokens.shape[1], 2, 1, cells), (2, 1, cells)],
        )
        return None, (last, None)


def quantised(encoder: Any) -> Any:
    encoder = copy.deepcopy(encoder).eval()
    encoder.set_input_embeddings(Int8Embedding(encoder.get_input_embeddings()))
    for parent in list(encoder.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Linear:
                setattr(parent, name, _Int8Linear(child))
    AttentionInterface.register("onnxruntime", _attention)
    encoder.set_attn_implementation("onnxruntime")
    return encoder


def _attention(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, *_: Any, **options: Any
) -> tuple[Tensor, None]:
    batch, heads, length, width = query.shape
    inputs: list[Tensor | None] = [
        part.transpose(1, 2).reshape(1, -1, heads * width) for part in (query, key, value)
    ]
    scale = float(options.get("scaling") or width**-0.5)
    mixed = _fused("MultiHeadAttention", inputs, (batch, length, heads * width), num_heads=heads, scale=scale)
    return mixed.view(1, -1, heads, width), None


def write_onnx(
    network: nn.Module, example: dict[str, Tensor], varying: dict[str, dict[int, str]], path: Path
) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.onnx.export(
            network.eval(),
            kwargs=example,
            input_names=list(example),
            output_names=["output"],
            dynamic_shapes=varying,
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes source paths of the training machine on every part.
    graph = model.graph
    for part in (graph, *graph.node, *graph.initializer, *graph.value_info, *graph.input, *graph.output):
        del part.metadata_props[:]
    onnx.save(model, path)


def write_token_network(network: nn.Module, path: Path) -> None:
    """For a network that reads one text's token ids a call."""
    write_onnx(network, {"ids": torch.arange(4, 12)[None]}, {"ids": {1: "tokens"}}, path)


def read_weights(path: Path) -> dict[str, Tensor]:
    """The float weights of an exported network, by their PyTorch names."""
    stored = {
        tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in onnx.load(path).graph.initializer
    }
    for name in list(stored):
        owner, _, part = name.rpartition(".")
        if part in ("columns", "rows"):
            weights = stored.pop(name) * stored.pop(f"{owner}.scale")
            stored[f"{owner}.weight"] = weights.T if part == "columns" else weights
    return stored
