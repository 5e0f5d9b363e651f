"""Caption WebDataset shards on a Ray cluster, with one regioncap process for each GPU, or else for each node.

Only shards' names go through Ray. Every node must see the shards and the outputs at the same paths.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import ray

BUSY_WAIT_SECONDS = 2


class Engine:
    """One long-lived regioncap, which answers each shard's name with a line of JSON."""

    def __init__(self, command: list[str]) -> None:
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        # A lost worker's process may still be finishing the shard.
        while json.loads(summary := self._ask(row["shard"])).get("busy"):
            time.sleep(BUSY_WAIT_SECONDS)
        return {"summary": summary}

    def _ask(self, shard: str) -> str:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        try:
            requests.write(shard.encode(errors="surrogateescape") + b"\0")
            requests.flush()
            answer = answers.readline()
        except BrokenPipeError:
            answer = b""
        if answer:
            return answer.decode().rstrip()
        status = self._process.wait()
        if status < 0:  # Killed, as when memory runs out: Ray starts another actor, which resumes the shard.
            sys.exit(1)
        raise RuntimeError(f"regioncap stopped with status {status}; its message is above")


def placement() -> tuple[int, dict[str, float]]:
    """Return the number of engines, and what each reserves."""
    if gpus := int(ray.cluster_resources().get("GPU", 0)):
        return gpus, {"num_gpus": 1}
    cores = [node["Resources"]["CPU"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    if not cores:
        sys.exit("the cluster has no node with a CPU")
    return len(cores), {"num_cpus": min(cores)}


def find_shards(paths: list[Path]) -> list[str]:
    found = (shard for path in paths for shard in (sorted(path.rglob("[!.]*.tar")) if path.is_dir() else [path]))
    return list(dict.fromkeys(str(shard.absolute()) for shard in found))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Anything after -- goes to `regioncap caption`. RAY_ADDRESS names the cluster."
    )
    parser.add_argument("shards", nargs="+", type=Path, help=".tar files, or folders of them")
    parser.add_argument("--output", required=True, type=Path, help="such as 'captions/{shard}.parquet'")
    parser.add_argument("--binary", default="regioncap", help="regioncap's path on every node")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options, flags = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    if "{shard}" not in str(options.output):
        parser.error("--output must contain {shard}")
    if not (shards := find_shards(options.shards)):
        parser.error("there are no shards")
    binary = str(Path(options.binary).absolute()) if "/" in options.binary else options.binary
    command = [binary, "caption", "--json", "--list=-", f"--output={options.output.absolute()}", *flags]

    results, sys.stdout = sys.stdout, sys.stderr  # Ray prints its workers' messages.
    ray.init()
    engines, reserved = placement()
    summaries = ray.data.from_items([{"shard": shard} for shard in shards], override_num_blocks=len(shards)).map(
        Engine,
        fn_constructor_args=[command],
        compute=ray.data.ActorPoolStrategy(size=min(engines, len(shards)), max_tasks_in_flight_per_actor=1),
        scheduling_strategy="SPREAD",
        **reserved,
    )
    failed = False
    for row in summaries.iter_rows():
        print(row["summary"], file=results, flush=True)
        summary = json.loads(row["summary"])
        failed |= bool(summary.get("error") or summary.get("failed"))
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
