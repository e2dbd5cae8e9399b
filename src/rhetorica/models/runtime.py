"""ONNX Runtime, set up for one single-threaded stream a core."""

import os
from pathlib import Path
from typing import Any

from rhetorica.errors import InputError

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


def _runtime() -> Any:
    # Official builds report usage to Microsoft unless told not to before they start.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def _no_gpu() -> InputError:
    return InputError(
        "no CUDA GPU is available to ONNX Runtime",
        "Leave out --device cuda, or replace onnxruntime with onnxruntime-gpu on a machine with a GPU.",
    )


def check_device(device: str) -> None:
    if device not in _PROVIDERS:
        raise InputError(f"there is no device {device!r}", "Use cpu or cuda.")
    if device == "cuda" and _PROVIDERS[device] not in _runtime().get_available_providers():
        raise _no_gpu()


def open_session(path: Path, device: str = "cpu") -> Any:
    onnxruntime = _runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # The fused residual and norm is a scalar loop, several times slower than the two apart.
    session = onnxruntime.InferenceSession(
        path.read_bytes(), options, [_PROVIDERS[device]], disabled_optimizers=["SkipLayerNormFusion"]
    )
    if _PROVIDERS[device] not in session.get_providers():
        raise _no_gpu()
    return session
