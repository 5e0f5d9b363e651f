"""Time our kernels beside PyTorch's and torchvision's, on the same inputs, and check that the results agree."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open

from kernel_rivals import RIVALS, Rival, Work

LONG_ENOUGH = 0.02  # seconds for one round of calls
PATIENCE = 1.0  # seconds, after which a slow rival gets no more rounds
ROUNDS = 8


def time_ours(args: argparse.Namespace, tensors: str) -> list[dict[str, Any]]:
    command = [args.regioncap, "bench", "kernels", "--json", "--tensors", tensors, "--rung", args.rung]
    command += ["--op", ",".join(args.op or RIVALS), "--device", args.device, "--precision", args.precision]
    command += ["--threads", str(args.threads), *(f"--shape={shape}" for shape in args.shape)]
    finished = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if finished.returncode not in (0, 1):  # 1 leaves a record of each fault
        sys.exit(2)
    return [json.loads(line) for line in finished.stdout.splitlines()]


def seconds_for(run: Callable[[], object], device: torch.device) -> float:
    wait = torch.cuda.synchronize if device.type == "cuda" else lambda: None
    wait()
    start = time.perf_counter()
    run()
    wait()
    return time.perf_counter() - start


def time_rival(rival: Rival, device: torch.device) -> float:
    """The least time of a call, in rounds of many. On a GPU they replay as a graph where they can, as ours do."""
    with rival.context():
        rival.call()  # may compile, or choose an algorithm
        once = seconds_for(rival.call, device)
        calls = min(int(LONG_ENOUGH / once) + 1, 4096)

        def repeat() -> None:
            for _ in range(calls):
                rival.call()

        run: Callable[[], object] = repeat
        if device.type == "cuda" and rival.capturable:
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                repeat()
            run = graph.replay
        rounds = min(int(PATIENCE / (once * calls)), ROUNDS)
        return min([once, *(seconds_for(run, device) / calls for _ in range(rounds))])


def compare(record: dict[str, Any], device: torch.device) -> dict[str, Any]:
    """Add each rival's time to one of our records, and whether the op's reference agrees with us."""
    with safe_open(record.pop("tensors"), "pt") as file:
        tensors = {name: file.get_tensor(name).to(device) for name in file.keys()}  # noqa: SIM118 (it is no dict)
        work = Work(tensors, json.loads(file.metadata()["op"]), record["precision"], device)
    agrees, rivals = RIVALS[record["op"]](work)
    times, unusable = {}, {}
    for rival in rivals:
        try:
            times[rival.name] = time_rival(rival, device)
        except RuntimeError as error:  # such as a back end that lacks the shape or the type
            unusable[rival.name] = str(error).partition("\n")[0]
    best = min(times, key=times.__getitem__)
    ratio = times[best] / record["seconds"]
    return record | {"rivals": times, "unusable": unusable, "best": best, "ratio": ratio, "agrees": agrees}


def describe(record: dict[str, Any]) -> str:
    subject = f"{record['op']} {record['shape']}"
    if "ratio" not in record:
        return f"{subject}\n    {record.get('fault', 'declined')}"
    return (
        f"{subject}\n  {record['ratio']:6.2f}x  {record['seconds'] * 1e6:.1f} µs against "
        f"{record['rivals'][record['best']] * 1e6:.1f} µs for {record['best']}; "
        f"results {'agree' if record['agrees'] else 'DIFFER'}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--regioncap", default="bin/regioncap", help="our program")
    parser.add_argument("--device", default="cpu", help="cpu, cuda or cuda:N")
    parser.add_argument("--peer-device", help="where the rivals run, if not on --device: for the emulator")
    parser.add_argument("--precision", default="auto", help="ours; unless it is float32, rivals try 16 bits too")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--op", action="append", choices=list(RIVALS), help="may be repeated; by default, all")
    parser.add_argument("--rung", default="tuned")
    parser.add_argument("--shape", action="append", default=[], help="as in regioncap bench kernels")
    parser.add_argument("--output", type=Path, help="a JSON Lines file to add every rival's time to")
    args = parser.parse_args()

    device = torch.device(args.peer_device or args.device)
    if device.type == "cuda":
        torch.cuda.set_device(device.index or 0)
    torch.set_num_threads(args.threads)
    warnings.simplefilter("ignore")  # each SDPA back end explains at length why it declines
    wrong = False
    with tempfile.TemporaryDirectory() as tensors, torch.no_grad():
        for ours in time_ours(args, tensors):
            record = compare(ours, device) if "tensors" in ours else ours
            wrong |= "fault" in record or not record.get("agrees", True)
            print(describe(record), flush=True)
            if args.output:
                with args.output.open("a") as output:
                    print(json.dumps(record | {"torch": torch.__version__}), file=output)
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
