"""Run a language model's linear layers in 8-bit integers, on x86 processors.

PyTorch's own dynamic quantization has one scale for a whole batch, which would make an
essay's vector depend on the essays beside it. Here each token has its own.
"""

from collections.abc import Callable
from typing import Any

from sklearn_lsa.extras import import_extra

# AVX2 adds pairs of products in 16 bits, which overflow unless weights have 7.
_MAX_WEIGHT, _MAX_INPUT = 63, 255
_MIN_STEP = 1e-12

#: Any ordinary text shows which of a model's dimensions are always large.
CALIBRATION_TEXT = (
    "The heart pumps blood around the body. I think that it's very important, because "
    "without oxygen we can't live! When my friend ran 5 miles last summer, her pulse "
    "rose. Why? Muscles need more air, so they ask for it, and the lungs work harder."
)


def supports_int8() -> bool:
    """Tell if this processor multiplies 8-bit integers faster than floats."""
    torch = import_extra("torch", "pretrained")
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    has_kernels = hasattr(torch.ops.onednn, "qlinear_pointwise")
    return is_x86 and torch.backends.mkldnn.is_available() and has_kernels


def quantize(network: Any, calibration_ids: Any) -> None:
    """Convert every linear layer of ``network`` in place."""
    torch = import_extra("torch", "pretrained")
    inputs: dict[Any, Any] = {}
    hooks = [
        layer.register_forward_pre_hook(inputs.__setitem__)
        for layer in network.modules()
        if type(layer) is torch.nn.Linear
    ]
    network(calibration_ids)
    for hook in hooks:
        hook.remove()
    for layer, (sample,) in inputs.items():
        layer.forward = _int8_forward(layer, sample.reshape(-1, layer.in_features))
        layer.weight = None


def _int8_forward(layer: Any, sample: Any) -> Callable[[Any], Any]:
    torch = import_extra("torch", "pretrained")
    # A few input dimensions are many times the rest, and would take up the whole range.
    # Half of that excess moves into the weights (SmoothQuant, Xiao and others, 2023).
    sizes = sample.abs().mean(dim=0)
    smoothing = (sizes / sizes.mean().clamp(min=_MIN_STEP)).clamp(min=1).rsqrt()
    weights = layer.weight / smoothing
    steps = weights.abs().amax(dim=1).clamp(min=_MIN_STEP) / _MAX_WEIGHT
    integers = (weights / steps[:, None]).round()
    rounded = integers * steps[:, None]
    row_sums = rounded.sum(dim=1)
    # The bias takes back the mean error of rounding the weights.
    bias = (weights - rounded) @ (sample.mean(dim=0) * smoothing)
    if layer.bias is not None:
        bias += layer.bias
    packed = torch.ops.onednn.qlinear_prepack(integers.to(torch.int8), None)
    zeros = torch.zeros(len(steps), dtype=torch.long)

    def forward(x: Any) -> Any:
        x = x * smoothing
        low = x.amin(dim=-1, keepdim=True)
        step = (x.amax(dim=-1, keepdim=True) - low).clamp(min=_MIN_STEP) / _MAX_INPUT
        # Casting rounds down, hence the half step. It is quicker by way of int16.
        x = x.sub_(low - step / 2).div_(step).to(torch.int16).to(torch.uint8)
        y = torch.ops.onednn.qlinear_pointwise(
            x, 1.0, 0, packed, steps, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return y.mul_(step).addcmul_(low, row_sums).add_(bias)

    return forward
