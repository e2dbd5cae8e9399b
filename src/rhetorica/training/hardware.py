"""Getting the most from the processor that training runs on."""

import ctypes
import platform
from functools import cache

import torch
from torch import Tensor, nn

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def training_device() -> torch.device:
    if torch.cuda.is_available():
        # cuDNN's attention can give NaN gradients for masked batches (pytorch/pytorch#196678).
        torch.backends.cuda.enable_cudnn_sdp(False)
        return torch.device("cuda")
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each large tensor is mapped afresh, and half the time goes on page faults.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
    return torch.device("cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported()
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


class _PooledDropout(nn.Module):
    """Cuts its masks from one drawn in advance: drawing is a quarter of a CPU's training time."""

    def __init__(self, masks: Tensor, rate: float) -> None:
        super().__init__()
        self.masks, self.p = masks, rate

    def forward(self, values: Tensor) -> Tensor:
        spare = len(self.masks) - values.numel()
        if not self.training or spare <= 0:
            return nn.functional.dropout(values, self.p, self.training)
        start = int(torch.randint(spare, ()))
        return values * self.masks[start : start + values.numel()].view(values.shape)


def use_pooled_dropout(network: nn.Module) -> None:
    masks = cache(lambda rate: (torch.rand(1 << 22) >= rate) / (1 - rate))
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Dropout) and child.p:
                # Attention reads only `p`; its dropout would rule out the fused kernel.
                inside_attention = "Attention" in type(parent).__name__
                pooled = nn.Dropout(0) if inside_attention else _PooledDropout(masks(child.p), child.p)
                setattr(parent, name, pooled)
