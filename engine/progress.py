"""How a long job says where it is, and learns that it has been cancelled."""

import time
from collections.abc import Callable

from engine.errors import Cancelled

Listener = Callable[[str, float | None], None]


class Progress:
    """Shared between a job and whoever waits for it; safe to use from any thread."""

    def __init__(self, listener: Listener | None = None) -> None:
        self._listener = listener
        # A byte rather than an Event, so that compiled loops can watch it too.
        self.cancel_flag = bytearray(1)

    def cancel(self) -> None:
        self.cancel_flag[0] = 1

    def check(self) -> None:
        """Raise `Cancelled` if the job has been called off."""
        if self.cancel_flag[0]:
            raise Cancelled

    def pause(self, seconds: float) -> None:
        """Wait, unless the job is called off meanwhile."""
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self.check()
            time.sleep(0.02)

    def report(self, activity: str, share_done: float | None = None) -> None:
        self.check()
        if self._listener:
            self._listener(activity, share_done)

    def silent(self) -> "Progress":
        """For a step of this job: cancelled with it, but its reports go nowhere."""
        step = Progress()
        step.cancel_flag = self.cancel_flag
        return step
