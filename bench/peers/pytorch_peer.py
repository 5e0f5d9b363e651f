"""The two networks on PyTorch."""

from typing import Any

import torch
from transformers import AutoModelForImageTextToText, AutoTokenizer, OwlViTForObjectDetection

import task
from pipeline import Networks


class Detector(torch.nn.Module):  # type: ignore[misc]  # torch is untyped here.
    """OWL-ViT with its labels embedded once, where its own `forward` embeds them for every photo."""

    def __init__(self, dtype: Any) -> None:
        super().__init__()
        tokenizer = AutoTokenizer.from_pretrained(task.DETECTOR, revision=task.DETECTOR_REVISION)
        self.model = OwlViTForObjectDetection.from_pretrained(
            task.DETECTOR, revision=task.DETECTOR_REVISION, dtype=dtype
        ).requires_grad_(False)
        labels = tokenizer(task.LABELS, padding=True, return_tensors="pt")
        self.register_buffer("queries", self.model.owlvit.get_text_features(**labels)[None])
        del self.model.owlvit.text_model

    def forward(self, pixels: Any) -> tuple[Any, Any]:
        grid, _ = self.model.image_embedder(pixels.to(self.queries.dtype))
        features = grid.flatten(1, 2)
        logits, _ = self.model.class_predictor(features, self.queries)
        return logits.float(), self.model.box_predictor(features, grid).float()


def load(*, bfloat16: bool) -> Networks:
    dtype = torch.bfloat16 if bfloat16 else torch.float32
    captioner = AutoModelForImageTextToText.from_pretrained(
        task.CAPTIONER, revision=task.CAPTIONER_REVISION, dtype=dtype
    )
    return Networks(captioner, (captioner.model, "get_image_features"), Detector(dtype).eval())
