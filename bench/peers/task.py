"""The job that every peer does, which is the job of `regioncap caption`."""

CAPTIONER = "HuggingFaceTB/SmolVLM-256M-Instruct"
CAPTIONER_REVISION = "d039ab0d4b9311b617e8ffec1d06c8464364aeb3"
CAPTIONER_SIZE = 512
ANSWER_START = " A photo of"
PROMPT = (
    f"<|im_start|>User:<image>Describe the image in one short sentence.<end_of_utterance>\nAssistant:{ANSWER_START}"
)
MAX_TOKENS = 32
NO_TILES = {"do_resize": False, "do_image_splitting": False}

DETECTOR = "google/owlvit-base-patch32"
DETECTOR_REVISION = "cbc355fb364588351c5d51c7f74465e8e7ec6f72"
DETECTOR_SIZE = 768
LABELS = ["bird", "head", "beak", "eye", "neck", "throat", "breast", "belly", "back", "wing", "tail", "leg"]
MIN_SCORE = 0.1
