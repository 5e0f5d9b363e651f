"""Caption one photo and find its parts, as a user of `transformers` would. The benchmark times the whole process."""

import sys

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoModelForZeroShotObjectDetection, AutoProcessor

import task


def caption(photo: Image.Image) -> str:
    processor = AutoProcessor.from_pretrained(task.CAPTIONER, revision=task.CAPTIONER_REVISION)
    model = AutoModelForImageTextToText.from_pretrained(task.CAPTIONER, revision=task.CAPTIONER_REVISION)
    square = photo.resize((task.CAPTIONER_SIZE, task.CAPTIONER_SIZE), Image.Resampling.LANCZOS)
    inputs = processor(text=task.PROMPT, images=[square], images_kwargs=dict(task.NO_TILES), return_tensors="pt")
    stops = [processor.tokenizer.eos_token_id, processor.tokenizer.convert_tokens_to_ids(".")]
    tokens = model.generate(**inputs, max_new_tokens=task.MAX_TOKENS, eos_token_id=stops)
    ending: str = processor.decode(tokens[0, inputs.input_ids.shape[1] :], skip_special_tokens=True)
    return (task.ANSWER_START + ending).strip()


def parts(photo: Image.Image) -> list[str]:
    processor = AutoProcessor.from_pretrained(task.DETECTOR, revision=task.DETECTOR_REVISION)
    model = AutoModelForZeroShotObjectDetection.from_pretrained(task.DETECTOR, revision=task.DETECTOR_REVISION)
    outputs = model(**processor(text=task.LABELS, images=photo, return_tensors="pt"))
    (found,) = processor.post_process_grounded_object_detection(
        outputs, threshold=task.MIN_SCORE, target_sizes=[(photo.height, photo.width)], text_labels=[task.LABELS]
    )
    return list(found["text_labels"])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: first_caption.py PHOTO")
    with torch.inference_mode():
        photo = Image.open(sys.argv[1]).convert("RGB")
        print(caption(photo), parts(photo), sep="\n")
