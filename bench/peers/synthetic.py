"""Time transformers on the load that `regioncap bench pipeline --keep DIR` leaves, and print a JSON object per size.

It is spared some of our work: it names no colours and writes no sentence.
"""

import argparse
import json
import os
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from tokenizers import Tokenizer
from torch.nn.functional import interpolate
from torchvision.transforms.functional import pil_to_tensor
from transformers import AutoModelForImageTextToText, OwlViTForObjectDetection

import task

TOKENS = 12
LEAST_RESOLUTION = 768  # a larger JPEG is decoded at a fraction of its size, as ours is
LONE_PHOTOS = 9


def decode(path: Path) -> torch.Tensor:
    with Image.open(path) as photo:
        photo.draft("RGB", (LEAST_RESOLUTION, LEAST_RESOLUTION))
        return pil_to_tensor(photo)


class Pipeline:
    def __init__(self, load: Path, device: torch.device, *, compiled: bool) -> None:
        self.device, self.dtype = device, torch.bfloat16 if device.type == "cuda" else torch.float32
        self.captioner = AutoModelForImageTextToText.from_pretrained(load / "captioner").to(device, self.dtype)
        self.detector = OwlViTForObjectDetection.from_pretrained(load / "detector").to(device, self.dtype)
        self.decoders = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
        # With a static cache, generate compiles the decoding step itself and replays it as a graph.
        self.cache = {"cache_implementation": "static"} if compiled else {}
        if compiled:
            for tower in self.captioner.model.vision_model, self.detector.owlvit.vision_model:
                for layer in tower.encoder.layers:
                    layer.compile(dynamic=False)

        config = self.captioner.config
        self.captioner_side = config.vision_config.image_size
        self.detector_side = self.detector.config.vision_config.image_size * 3 // 4
        tokens = (self.captioner_side // config.vision_config.patch_size // config.scale_factor) ** 2
        image = f"<fake_token_around_image><global-img>{'<image>' * tokens}<fake_token_around_image>"
        tokenizer = Tokenizer.from_file(str(load / "captioner" / "tokenizer.json"))
        self.prompt = torch.tensor([tokenizer.encode(task.PROMPT.replace("<image>", image)).ids], device=device)
        # Labels are embedded once for a whole job, so any vectors do.
        self.labels = torch.randn(1, len(task.LABELS), self.detector.config.projection_dim).to(device, self.dtype)

    def seconds_for(self, path: Path, photos: int, batch: int) -> float:
        start = time.perf_counter()
        for pixels in self._batches(path, photos // batch, batch):
            self._run(pixels.to(self.device).float())
        return time.perf_counter() - start

    def _batches(self, path: Path, count: int, size: int) -> Iterator[torch.Tensor]:
        """Decode each batch on every core while the one before it runs."""
        coming = self.decoders.map(decode, [path] * size)
        for left in reversed(range(count)):
            ready = list(coming)
            coming = self.decoders.map(decode, [path] * size * min(left, 1))
            yield torch.stack([photo.to(self.device, non_blocking=True) for photo in ready])

    def _resize(self, pixels: torch.Tensor, side: int) -> torch.Tensor:
        return (interpolate(pixels, (side, side), mode="bicubic", antialias=True) / 127.5 - 1).to(self.dtype)

    @torch.inference_mode()  # type: ignore[untyped-decorator]  # torch is untyped here.
    def _run(self, pixels: torch.Tensor) -> tuple[Any, Any]:
        prompts = self.prompt.repeat(len(pixels), 1)
        tokens = self.captioner.generate(
            input_ids=prompts,
            attention_mask=torch.ones_like(prompts),
            pixel_values=self._resize(pixels, self.captioner_side)[:, None],
            max_new_tokens=TOKENS,
            eos_token_id=None,
            do_sample=False,
            **self.cache,
        )
        assert tokens.shape[1] == prompts.shape[1] + TOKENS
        grid, _ = self.detector.image_embedder(self._resize(pixels, self.detector_side), interpolate_pos_encoding=True)
        features = grid.flatten(1, 2)
        logits, _ = self.detector.class_predictor(features, self.labels)
        boxes = self.detector.box_predictor(features, grid, interpolate_pos_encoding=True)
        return tokens.cpu(), boxes.take_along_dim(logits.argmax(1)[..., None], 1).cpu()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("load", type=Path, metavar="DIR")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--photos", type=int, default=1024, help="of each size; a multiple of the batch")
    parser.add_argument("--batch", type=int, default=128)
    parser.add_argument("--compile", action="store_true")
    args = parser.parse_args()
    if args.batch < 1 or args.photos < 1 or args.photos % args.batch:
        parser.error("--photos must be a positive multiple of --batch")

    pipeline = Pipeline(args.load, torch.device(args.device), compiled=args.compile)
    for path in sorted(args.load.glob("*.jpg")):
        pipeline.seconds_for(path, 2 * args.batch, args.batch)  # warms up, and compiles
        rate = args.photos / pipeline.seconds_for(path, args.photos, args.batch)
        latency = statistics.median(pipeline.seconds_for(path, 1, 1) for _ in range(LONE_PHOTOS))
        record = {
            "load": "synthetic",
            "device": args.device,
            "cores": len(os.sched_getaffinity(0)),
            "megapixels": float(path.stem),
            "photos": args.photos,
            "photos_per_second": rate,
            "latency_ms": 1000 * latency,
            "batch": args.batch,
            "compiled": args.compile,
            "versions": {library: version(library) for library in ("torch", "transformers")},
        }
        print(json.dumps(record), flush=True)


if __name__ == "__main__":
    main()
