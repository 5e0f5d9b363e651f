"""Time VinVL in PyTorch or OpenVINO on the load that `regioncap bench pipeline --detector vinvl --keep DIR` leaves.

This is the network as a careful user would write it: channels last, with folded norms, and with the head run once.
It is spared the final choice of regions and their attributes. It prints a JSON object for each size of photo.
"""

import argparse
import json
import os
import statistics
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from safetensors.torch import load_file
from torch import nn
from torchvision.ops import nms, roi_align
from torchvision.transforms.functional import pil_to_tensor, resize

CELL = 16
BGR_MEANS = torch.tensor([103.53, 116.28, 123.675]).view(3, 1, 1)
Weights = dict[str, torch.Tensor]


def convolution(w: Weights, name: str, norm: str = "", stride: int = 1, groups: int = 1) -> nn.Conv2d:
    weight = w[f"{name}.weight"]
    if norm:
        scale = w[f"{norm}.weight"] * w[f"{norm}.running_var"].rsqrt()
        weight, bias = weight * scale.view(-1, 1, 1, 1), w[f"{norm}.bias"] - w[f"{norm}.running_mean"] * scale
    else:
        bias = w[f"{name}.bias"]
    outputs, channels, size, _ = weight.shape
    layer = nn.Conv2d(channels * groups, outputs, size, stride, size // 2, groups=groups, device="meta")
    layer.weight, layer.bias = nn.Parameter(weight), nn.Parameter(bias)
    return layer


class Bottleneck(nn.Module):  # type: ignore[misc]  # torch is untyped here.
    def __init__(self, w: Weights, name: str, stride: int) -> None:
        super().__init__()
        width, channels = w[f"{name}.conv2.weight"].shape[:2]
        self.path = nn.Sequential(
            convolution(w, f"{name}.conv1", f"{name}.bn1"),
            nn.ReLU(inplace=True),
            convolution(w, f"{name}.conv2", f"{name}.bn2", stride, width // channels),
            nn.ReLU(inplace=True),
            convolution(w, f"{name}.conv3", f"{name}.bn3"),
        )
        first = name.endswith(".0")
        self.shortcut = (
            convolution(w, f"{name}.downsample.0", f"{name}.downsample.1", stride) if first else nn.Identity()
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.path(x).add_(self.shortcut(x)).relu_()


def stage(w: Weights, name: str, stride: int) -> nn.Sequential:
    count = sum(key.startswith(f"{name}.") and key.endswith("conv1.weight") for key in w)
    return nn.Sequential(*(Bottleneck(w, f"{name}.{i}", 1 if i else stride) for i in range(count)))


class Trunk(nn.Module):  # type: ignore[misc]  # torch is untyped here.
    def __init__(self, w: Weights) -> None:
        super().__init__()
        stem = convolution(w, "backbone.body.stem.conv1", "backbone.body.stem.bn1", 2)
        stages = (stage(w, f"backbone.body.layer{i}", min(i, 2)) for i in (1, 2, 3))
        self.body = nn.Sequential(stem, nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1), *stages)
        self.hidden, self.scores, self.deltas = (
            convolution(w, f"rpn.head.{name}") for name in ("conv", "cls_logits", "bbox_pred")
        )

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        cells = self.body(pixels)
        hidden = self.hidden(cells).relu_()
        return cells, self.scores(hidden).permute(0, 2, 3, 1), self.deltas(hidden).permute(0, 2, 3, 1)


class Head(nn.Module):  # type: ignore[misc]  # torch is untyped here.
    def __init__(self, w: Weights) -> None:
        super().__init__()
        self.blocks = stage(w, "roi_heads.box.feature_extractor.head.layer4", 2)
        self.weight, self.bias = (nn.Parameter(w[f"roi_heads.box.predictor.cls_score.{n}"]) for n in ("weight", "bias"))

    def forward(self, cells: torch.Tensor, boxes: torch.Tensor) -> tuple[torch.Tensor, ...]:
        pooled = roi_align(cells.float(), boxes, 14, 1 / CELL, 0).to(cells.dtype, memory_format=torch.channels_last)
        features = self.blocks(pooled).mean((2, 3))
        return features.float(), nn.functional.linear(features, self.weight, self.bias).float().softmax(1)


def propose(scores: torch.Tensor, deltas: torch.Tensor, width: int, height: int) -> torch.Tensor:
    """Return the proposals as RoIAlign takes them."""
    sizes = scores.new_tensor([[x * s, y * s] for x, y in ((23, 12), (16, 16), (11, 22)) for s in (2, 4, 8, 16, 32)])
    best, picks = scores.flatten().topk(min(6000, scores.numel()))
    cell, size, moves = picks // len(sizes), sizes[picks % len(sizes)], deltas.reshape(-1, 4)[picks]
    centre = CELL * (torch.stack([cell % scores.shape[2], cell // scores.shape[2]], 1) + 0.5) + moves[:, :2] * size
    half, last = size * moves[:, 2:].exp().clamp(max=1000 / 16) / 2, scores.new_tensor([width, height] * 2) - 1
    boxes = torch.cat([centre - half, centre + half - 1], 1).clamp(min=0).minimum(last)
    boxes = boxes[nms(boxes, best, 0.7)[:300]]
    return torch.cat([boxes.new_zeros(len(boxes), 1), boxes], 1)


def in_openvino(module: nn.Module) -> Callable[..., Any]:
    """Return the module in float32, compiled for the shapes of its first call."""
    import openvino  # A GPU machine need not have it.

    compiled: list[Any] = []

    def run(*inputs: torch.Tensor) -> list[torch.Tensor]:
        if not compiled:
            model = openvino.convert_model(module, example_input=inputs, input=[list(x.shape) for x in inputs])
            compiled.append(openvino.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"}))
        return [torch.from_numpy(y) for y in compiled[0]([x.contiguous().numpy() for x in inputs]).to_tuple()]

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("load", type=Path, metavar="DIR")
    parser.add_argument("--device", default="cuda", help="cuda (in bfloat16), cpu or openvino")
    parser.add_argument("--photos", type=int, default=32, help="of each size, after one to warm up")
    parser.add_argument("--boxes", type=int, default=300, help="in each run of the head; a factor of 300")
    args = parser.parse_args()

    device, dtype = ("cuda", torch.bfloat16) if args.device == "cuda" else ("cpu", torch.float32)
    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = True
    weights = load_file(args.load / "detector" / "model.safetensors")
    trunk, head = (part(weights).to(device, dtype, memory_format=torch.channels_last).eval() for part in (Trunk, Head))
    if args.device == "openvino":
        trunk, head = in_openvino(trunk), in_openvino(head)

    def seconds_for(path: Path) -> float:
        start = time.perf_counter()
        with Image.open(path) as photo:
            photo.draft("RGB", (768, 768))
            levels = pil_to_tensor(resize(photo, 600, max_size=1000)).to(device)
        pixels = (levels.flip(0) - BGR_MEANS.to(device))[None].to(dtype, memory_format=torch.channels_last)
        cells, scores, deltas = trunk(pixels)
        for boxes in propose(scores.float(), deltas.float(), levels.shape[2], levels.shape[1]).split(args.boxes):
            for result in head(cells, boxes):
                result.cpu()
        return time.perf_counter() - start

    for path in sorted(args.load.glob("*.jpg")):
        seconds = [seconds_for(path) for _ in range(1 + args.photos)][1:]
        record = {
            "load": "synthetic vinvl",
            "device": args.device,
            "cores": len(os.sched_getaffinity(0)),
            "megapixels": float(path.stem),
            "photos": args.photos,
            "photos_per_second": 1 / statistics.mean(seconds),
            "latency_ms": 1000 * statistics.median(seconds),
            "versions": {"torch": version("torch")},
        }
        print(json.dumps(record), flush=True)


if __name__ == "__main__":
    main()
