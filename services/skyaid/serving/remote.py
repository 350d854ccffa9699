"""Calls to the stages' deployments over gRPC. They wait out any outage, and give up on a fault that repeats."""

import logging
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import grpc
from ray.exceptions import RayActorError
from ray.serve.exceptions import BackPressureError, DeploymentUnavailableError, RequestCancelledError
from ray.serve.handle import DeploymentHandle

from skyaid.errors import OutageError, SkyaidError
from skyaid.models.folders import ModelSet
from skyaid.models.runner import Runner
from skyaid.pipeline.stages import AssistStages, Stages, build_stages
from skyaid.serving.replica import Failure
from skyaid.settings import Options, StageName
from skyaid.state.tasks import KEEPS_FAILING, MAX_TRIES

log = logging.getLogger(__name__)

Check = Callable[[], None]
"""Raises when the caller should stop waiting."""

AWAY = (RayActorError, BackPressureError, DeploymentUnavailableError, RequestCancelledError)
GRPC_AWAY = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)


class RepeatedFaultError(SkyaidError):
    """A call that failed on its way there or back each time, though a replica was up."""


class Services:
    def __init__(self, handles: dict[StageName, DeploymentHandle], models: ModelSet) -> None:
        self._handles = {name: handle.options(_by_reference=False) for name, handle in handles.items()}
        self._models = models
        self._methods: dict[tuple[StageName, str], DeploymentHandle] = {}

    def start(self, stage: StageName, method: str, *arguments: Any) -> Call:
        if (stage, method) not in self._methods:
            self._methods[stage, method] = self._handles[stage].options(method_name=method)
        send = partial(self._methods[stage, method].remote, *arguments)
        return Call(stage, send(), partial(send, repeats=secrets.token_hex(8)))

    def stages(self, job_id: str | None, options: Options, check: Check) -> Stages:
        """For the chain, which cannot tell them from those in its own process."""

        def remote(stage: StageName) -> Any:
            return lambda *arguments: self.start(stage, "run", job_id, options, *arguments).result(check)

        here = build_stages(self._models, options, runner=_elsewhere)
        assist = here.assist and AssistStages(remote("depth"), remote("pose"), remote("graph"), remote("awareness"))
        return replace(here, tracking=remote("tracking"), verification=remote("verification"), assist=assist)


@dataclass
class Call:
    stage: StageName
    response: Any
    send_again: Callable[[], Any]

    def result(self, check: Check) -> Any:
        """Raises the stage's own error, or `check`'s."""
        wait_s, faults = 0.1, 0
        while True:
            check()
            try:
                answer = self.response.result(timeout_s=0.5)
            except TimeoutError:
                continue
            except Exception as error:
                if (faults := faults + (not _is_away(error))) >= MAX_TRIES:
                    log.exception(f"gave up a call to {self.stage}")
                    raise RepeatedFaultError(KEEPS_FAILING) from error
                answer = Failure(OutageError(f"{type(error).__name__}."))
            if not isinstance(answer, Failure):
                return answer
            if not isinstance(answer.error, OutageError):
                raise answer.error
            log.warning(f"{self.stage} did not answer: {answer.error}")
            time.sleep(wait_s := min(2 * wait_s, 2))
            self.response = self.send_again()


def _is_away(error: Exception) -> bool:
    """Whether a replica has died, or none is up. The replicas count the calls that kill them."""
    return error.code() in GRPC_AWAY if isinstance(error, grpc.RpcError) else isinstance(error, AWAY)


def _elsewhere(*_: Any) -> Runner:
    def refuse(batch: Any) -> Any:
        raise AssertionError("the worker runs no model")

    return refuse
