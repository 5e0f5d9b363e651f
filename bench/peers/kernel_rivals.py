"""The ways that PyTorch and torchvision offer to do each op. Inputs are put in their layouts before any timing."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention
from torchvision import ops

# The relative root mean square difference that each precision allows.
TOLERANCE = {"float32": 1e-5, "bfloat16": 1e-2, "int8": 4e-2}


@dataclass
class Work:
    """What `regioncap bench kernels --tensors` saved of one case."""

    tensors: dict[str, torch.Tensor]
    op: dict[str, Any]
    precision: str
    device: torch.device

    def types(self) -> dict[str, torch.dtype]:
        """Rivals may be as coarse as we are."""
        names = ["float32"] if self.precision == "float32" else ["float32", "bfloat16", "float16"]
        return {name: getattr(torch, name) for name in names}


@dataclass
class Rival:
    name: str
    call: Callable[[], Any]
    capturable: bool = True  # in a CUDA graph
    context: Callable[[], AbstractContextManager[Any]] = nullcontext


Contest = tuple[bool, list[Rival]]  # whether our results agree with theirs, and the rivals


def close(ours: torch.Tensor, theirs: torch.Tensor, tolerance: float) -> bool:
    return bool((ours.float() - theirs).norm() <= tolerance * theirs.norm())


def iou(work: Work) -> Contest:
    a, b = work.tensors["a"], work.tensors["b"]
    rivals = [Rival("box_iou", partial(ops.box_iou, a, b))]
    if work.device.type == "cuda":
        rivals.append(Rival("compiled box_iou", partial(torch.compile(ops.box_iou, dynamic=False), a, b)))
    return torch.allclose(work.tensors["out"], ops.box_iou(a, b), rtol=1e-6, atol=0), rivals


def nms(work: Work) -> Contest:
    boxes, scores, kept = work.tensors["boxes"], work.tensors["scores"][:, 0], work.tensors["kept"]
    threshold, limit = work.op["Threshold"], kept.shape[1]
    classes = work.tensors.get("classes", torch.zeros_like(scores, dtype=torch.int32)).flatten()
    groups = [torch.arange(first, first + size, device=work.device) for first, size in work.tensors["groups"].tolist()]
    lists = [[group[classes[group] == label] for label in classes[group].unique()] for group in groups]

    agrees = True
    for ours, members in zip(kept, lists, strict=True):
        winners = [rows[ops.nms(boxes[rows], scores[rows], threshold)] for rows in members]
        theirs = torch.cat([ours[:0].long(), *winners]).sort().values
        theirs = theirs[scores[theirs].argsort(descending=True, stable=True)][:limit]
        agrees &= ours[ours >= 0].tolist() == theirs.tolist()

    flat = [rows for members in lists for rows in members]
    inputs = [(boxes[rows], scores[rows]) for rows in flat]
    rivals = [Rival("nms", lambda: [ops.nms(*pair, threshold) for pair in inputs], capturable=False)]
    if len(flat) > 1:
        every = torch.cat(flat)
        labels = torch.cat([torch.full_like(rows, label) for label, rows in enumerate(flat)])
        batched = partial(ops.batched_nms, boxes[every], scores[every], labels, threshold)
        rivals.append(Rival("batched_nms", batched, capturable=False))
    return agrees, rivals


def roi_align(work: Work) -> Contest:
    op, features, boxes, out = work.op, work.tensors["features"], work.tensors["boxes"], work.tensors["out"]
    maps = features.view(-1, op["Height"], op["Width"], features.shape[1]).permute(0, 3, 1, 2).contiguous()
    rois = torch.cat([work.tensors.get("images", torch.zeros_like(boxes[:, :1])).float(), boxes], dim=1)
    settings = (op["OutHeight"], op["OutWidth"]), op["Scale"], op["Samples"], op["Aligned"]
    theirs = ops.roi_align(maps.float(), rois, *settings).permute(0, 2, 3, 1).reshape(out.shape)
    rivals = [
        Rival(f"roi_align in {name}", partial(ops.roi_align, maps.to(dtype), rois.to(dtype), *settings))
        for name, dtype in work.types().items()
    ]
    return close(out, theirs, TOLERANCE[str(out.dtype).removeprefix("torch.")]), rivals


def attention(work: Work) -> Contest:
    spans = work.tensors["sequences"].tolist()
    _, queries, _, keys = spans[0]
    if any(span[1::2] != [queries, keys] for span in spans):
        sys.exit("SDPA takes no ragged sequences")
    listed = work.tensors["key_rows"][:, 0].long() if "key_rows" in work.tensors else slice(None)

    def heads(rows: torch.Tensor, tokens: int) -> torch.Tensor:
        return rows.view(len(spans), tokens, -1, work.op["HeadSize"]).transpose(1, 2).contiguous().float()

    q, out = heads(work.tensors["q"], queries), heads(work.tensors["out"], queries)
    k, v = heads(work.tensors["k"][listed], keys), heads(work.tensors["v"][listed], keys)
    masks: dict[str, dict[str, Any]] = {"": {}}
    if work.op["Causal"] and queries == keys:
        masks = {"": {"is_causal": True}}
    elif work.op["Causal"] and queries > 1:
        visible = torch.ones(queries, keys, dtype=torch.bool, device=work.device).tril(keys - queries)
        masks = {"": {"attn_mask": visible}, ", causal bias": {"attn_mask": causal_lower_right(queries, keys)}}
    group = q.shape[1] // k.shape[1]
    operands = {"": (q, k, v)}
    if group > 1:
        operands[", repeated heads"] = (q, k.repeat_interleave(group, 1), v.repeat_interleave(group, 1))
    backends = [SDPBackend.FLASH_ATTENTION, SDPBackend.MATH]
    if work.device.type == "cuda":
        backends += [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.CUDNN_ATTENTION]

    rivals = []
    for backend, (name, dtype), mask, layout in product(backends, work.types().items(), masks, operands):
        typed = [operand.to(dtype) for operand in operands[layout]]
        call = partial(scaled_dot_product_attention, *typed, **masks[mask], enable_gqa=group > 1 and not layout)
        title = f"SDPA {backend.name.lower()} in {name}{mask}{layout}"
        rivals.append(Rival(title, call, context=partial(sdpa_kernel, backend)))
    theirs = scaled_dot_product_attention(q, k, v, **masks[""], enable_gqa=group > 1)
    return close(out, theirs, TOLERANCE[work.precision]), rivals


RIVALS: dict[str, Callable[[Work], Contest]] = {"attention": attention, "iou": iou, "nms": nms, "roi_align": roi_align}
