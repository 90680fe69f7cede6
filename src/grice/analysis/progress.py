"""A progress bar on stderr that appears only once a job has proved to be long."""

from time import monotonic

lazy from rich.console import Console
lazy from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

LONG = 2.0
"""Seconds before the bar appears."""

_REDRAW = 0.2


class ProgressBar:
    """It has no thread of its own, so a process pool may fork while it shows."""

    def __init__(self, total: int, wanted: bool, job: str = "Sweeping") -> None:
        self._total, self._done, self._job = total, 0, job
        self._due = monotonic() + LONG if wanted else float("inf")
        self._bar: Progress | None = None

    def advance(self, steps: int = 0) -> None:
        """Count some steps as done, and redraw if it is time."""
        self._done += steps
        if monotonic() < self._due or self._done >= self._total:
            return
        self._draw(self._bar or self._start())
        self._due = monotonic() + _REDRAW

    def close(self) -> None:
        if self._bar is not None:
            self._draw(self._bar)
            self._bar.stop()

    def _draw(self, bar: Progress) -> None:
        bar.update(bar.task_ids[0], completed=self._done, refresh=True)

    def _start(self) -> Progress:
        bar = Progress(
            self._job,
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            console=Console(stderr=True),
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        bar.add_task("", total=self._total, completed=self._done)
        self._bar = bar
        bar.start()
        return bar
