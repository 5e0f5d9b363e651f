"""Files in, captions and boxes out, around networks that any runtime may supply."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoProcessor

import task
from clock import StageClock


@dataclass(frozen=True)
class Networks:
    captioner: Any  # Has `generate`, as in transformers.
    vision_method: tuple[object, str]  # Where the captioner calls its vision encoder.
    detector: Callable[[Any], tuple[Any, Any]]  # Pixels -> logits, boxes.


@dataclass(frozen=True)
class Result:
    caption: str
    labels: list[str]


def open_photo(path: Path) -> Image.Image:
    with Image.open(path) as photo:
        return photo.convert("RGB")


class Processors:
    """Both models' preprocessing and postprocessing."""

    def __init__(self) -> None:
        self.captioner = AutoProcessor.from_pretrained(task.CAPTIONER, revision=task.CAPTIONER_REVISION, use_fast=True)
        self.detector = AutoImageProcessor.from_pretrained(
            task.DETECTOR, revision=task.DETECTOR_REVISION, use_fast=True
        )

    def captioner_inputs(self, photos: list[Image.Image]) -> Any:
        size = task.CAPTIONER_SIZE, task.CAPTIONER_SIZE
        return self.captioner(
            text=[task.PROMPT] * len(photos),
            images=[[photo.resize(size, Image.Resampling.LANCZOS)] for photo in photos],
            images_kwargs=dict(task.NO_TILES),
            return_tensors="pt",
        )

    def detector_pixels(self, photos: list[Image.Image]) -> Any:
        return self.detector(photos, return_tensors="pt").pixel_values

    def stop_tokens(self) -> list[int]:
        """List the tokens that end a caption; `generate` checks these far faster than it does stop strings."""
        tokenizer = self.captioner.tokenizer
        return [tokenizer.eos_token_id, *(index for token, index in tokenizer.get_vocab().items() if "." in token)]

    def captions(self, new_tokens: Any) -> list[str]:
        endings = self.captioner.batch_decode(new_tokens, skip_special_tokens=True)
        return [(task.ANSWER_START + ending).strip() for ending in endings]

    def found_labels(self, photos: list[Image.Image], logits: Any, boxes: Any) -> list[list[str]]:
        found = self.detector.post_process_object_detection(
            SimpleNamespace(logits=logits, pred_boxes=boxes),
            threshold=task.MIN_SCORE,
            target_sizes=[(photo.height, photo.width) for photo in photos],
        )
        return [[task.LABELS[label] for label in regions["labels"].tolist()] for regions in found]


class Pipeline:
    def __init__(self, networks: Networks) -> None:
        self.clock = StageClock()
        self.clock.watch(*networks.vision_method, name="vision")
        self._networks = networks
        self._processors = Processors()
        self._stop_tokens = self._processors.stop_tokens()

    def run(self, paths: list[Path], batch_size: int) -> list[Result]:
        batches = (paths[start : start + batch_size] for start in range(0, len(paths), batch_size))
        with torch.inference_mode():
            return [result for batch in batches for result in self._run_batch(batch)]

    def _run_batch(self, paths: list[Path]) -> list[Result]:
        with self.clock.stage("decode"):
            photos = [open_photo(path) for path in paths]
        with self.clock.stage("preprocess"):
            inputs = self._processors.captioner_inputs(photos)
            pixels = self._processors.detector_pixels(photos)
        with self.clock.stage("language"):
            tokens = self._networks.captioner.generate(
                **inputs, max_new_tokens=task.MAX_TOKENS, eos_token_id=self._stop_tokens
            )
        with self.clock.stage("detector"):
            logits, boxes = self._networks.detector(pixels)
        with self.clock.stage("postprocess"):
            captions = self._processors.captions(tokens[:, inputs.input_ids.shape[1] :])
            labels = self._processors.found_labels(photos, logits, boxes)
        return [Result(*fields) for fields in zip(captions, labels, strict=True)]
