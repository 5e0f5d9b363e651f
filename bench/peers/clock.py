"""Time spent in each stage of a pipeline."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class StageClock:
    """Adds up seconds by stage. A stage inside another counts for the inner one alone."""

    def __init__(self) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self._running: list[str] = []

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self._running.append(name)
        start = time.perf_counter()
        try:
            yield
        finally:
            elapsed = time.perf_counter() - start
            self.seconds[self._running.pop()] += elapsed
            if self._running:
                self.seconds[self._running[-1]] -= elapsed

    def watch(self, owner: object, method: str, name: str) -> None:
        """Count calls to a library object's method as a stage."""
        setattr(owner, method, self.stage(name)(getattr(owner, method)))
