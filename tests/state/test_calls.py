"""A call to a stage waits out an outage, and gives up on a fault that repeats."""

import pytest
from ray.exceptions import ActorDiedError

from skyaid.errors import OutageError, SkyaidError
from skyaid.serving import remote
from skyaid.serving.remote import Call
from skyaid.serving.replica import Failure


class Responses:
    def __init__(self, *answers):
        self._answers = iter(answers)

    def result(self, timeout_s):
        if isinstance(answer := next(self._answers), Exception):
            raise answer
        return answer


def result_of(*answers):
    responses = Responses(*answers)
    return Call("tracking", responses, lambda: responses).result(lambda: None)


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(remote.time, "sleep", lambda _: None)


@pytest.mark.parametrize("outage", [ActorDiedError(), Failure(OutageError("Triton is away."))])
def test_an_outage_is_waited_out(outage):
    assert result_of(*[outage] * 50, TypeError(), "answer") == "answer"


def test_a_fault_that_repeats_is_given_up():
    with pytest.raises(SkyaidError, match="failed here each time"):
        result_of(*[TypeError("cannot pickle")] * 50, "answer")
