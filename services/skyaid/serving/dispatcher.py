"""Takes tasks from the queue and hands them to detection, no more at once than its replicas can use."""

import logging
import math
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import Any

from skyaid.errors import SkyaidError
from skyaid.serving.remote import RepeatedFaultError, Services
from skyaid.state.connection import OUTAGES
from skyaid.state.heartbeats import Heartbeats
from skyaid.state.tasks import Outputs, Task, TaskQueue

log = logging.getLogger(__name__)

TASKS_PER_REPLICA = 3  # one job takes two, which leaves one for whoever comes next
LONG_TASK_S = 30.0  # a file without keyframes is one task; after this long it stops keeping others out
MAX_TASKS = 48


class DrainingError(Exception):
    """This worker is shutting down, and another will take its work."""


class Dispatcher:
    def __init__(self, client: Any, services: Services, release: str, name: str, draining: threading.Event) -> None:
        self._redis, self._queue, self._heartbeats = client, TaskQueue(client, release), Heartbeats(client)
        self._services, self._release, self._name = services, release, name
        self._draining, self._freed = draining, threading.Event()
        self._since: dict[bytes, float] = {}  # for each task in hand

    def pull(self) -> None:
        """Starts one task at most."""
        self._freed.clear()
        alive = Counter(service for release, service in self._heartbeats.replicas() if release == self._release)
        places = math.ceil(TASKS_PER_REPLICA * max(alive["detection"], 1) / max(alive["worker"], 1))
        recent = sum(time.monotonic() - since < LONG_TASK_S for since in list(self._since.values()))
        if recent >= places or len(self._since) >= MAX_TASKS:
            self._freed.wait(1)
        elif (pulled := self._queue.pull(self._name, 1)) and pulled[0] not in self._since:
            self._since[pulled[0]] = time.monotonic()
            threading.Thread(target=self._run, args=pulled, daemon=True).start()

    def keep(self) -> None:
        self._queue.keep(self._name, list(self._since))

    def _run(self, entry: bytes, task: Task) -> None:
        try:
            with suppress(DrainingError, *OUTAGES):  # unacknowledged, it is claimed again
                while not self._tried(task):
                    time.sleep(0.2)
                self._queue.acknowledge(entry)
        finally:
            del self._since[entry]
            self._freed.set()

    def _tried(self, task: Task) -> bool:
        """Detection gives up a task that keeps failing there. One that keeps failing to arrive is given up here."""
        try:
            self._services.start("detection", "task", task).result(self._check)
        except RepeatedFaultError:
            Outputs(self._redis, task.job, task.run).give_up(task.number)
        except SkyaidError as error:
            log.warning(f"task {task.number} failed: {error}", extra={"job": task.job})
            return False
        return True

    def _check(self) -> None:
        if self._draining.is_set():
            raise DrainingError
