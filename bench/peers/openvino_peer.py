"""The two networks on OpenVINO, from a folder that openvino_export wrote."""

from pathlib import Path
from typing import Any

import numpy as np
import openvino
import torch
from optimum.intel import OVModelForVisualCausalLM

import task
from pipeline import Networks

DETECTOR_FILE = "detector.xml"


def load(folder: Path) -> Networks:
    # PyTorch only prepares inputs and picks tokens here; its idle threads would spin on OpenVINO's cores.
    torch.set_num_threads(1)
    captioner = OVModelForVisualCausalLM.from_pretrained(folder)
    # The detector runs faster with a fixed shape, and gains nothing from a batch.
    network = openvino.Core().read_model(folder / DETECTOR_FILE)
    network.reshape([1, 3, task.DETECTOR_SIZE, task.DETECTOR_SIZE])
    detector = openvino.compile_model(network, "CPU")

    def detect(pixels: Any) -> tuple[Any, Any]:
        outputs = [detector(photo.numpy()).to_tuple() for photo in pixels.split(1)]
        logits, boxes = (torch.from_numpy(np.concatenate(output)) for output in zip(*outputs, strict=True))
        return logits, boxes

    return Networks(captioner, (captioner, "get_vision_embeddings"), detect)
