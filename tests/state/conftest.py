import pytest
import redis

from loadtests import servers
from served import or_skip
from skyaid.state.storage import open_storage


@pytest.fixture(scope="package")
def redis_url(tmp_path_factory):
    with or_skip(), servers.redis(tmp_path_factory.mktemp("redis")) as (_, url):
        yield url


@pytest.fixture
def client(redis_url):
    with redis.Redis.from_url(redis_url, protocol=2) as client:
        client.flushall()
        yield client


@pytest.fixture(scope="package")
def seaweedfs(tmp_path_factory):
    with or_skip(), servers.s3(tmp_path_factory.mktemp("s3")) as variables:
        yield variables


@pytest.fixture(params=["folder", pytest.param("SeaweedFS", marks=pytest.mark.server)])
def storage(request, tmp_path, monkeypatch):
    if request.param == "folder":
        return open_storage(str(tmp_path))
    for name, value in request.getfixturevalue("seaweedfs").items():
        monkeypatch.setenv(name, value)
    return open_storage(f"s3://skyaid/{tmp_path.name}")
