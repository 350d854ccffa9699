"""A station whose Redis, storage and inference are all other servers', behind TLS."""

import ssl
from contextlib import ExitStack

import grpc
import httpx
import pytest
import s3fs
import trustme
from tritonclient.grpc import InferenceServerClient

from jobs import skyaid
from loadtests import servers
from loadtests.servers import until
from loadtests.station import Station
from served import Authorised, differences, or_skip, outcome
from skyaid.client import Client
from skyaid.settings import Options
from skyaid.v1 import jobs_pb2, jobs_pb2_grpc

TOLERANCE = {"box": 0.15, "score": 0.1, "awareness": 0.1, "identities": 0}


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("outside"), trustme.CA()
    assert skyaid("models", "triton", folder / "repository", "--models", "starter").returncode == 0
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := folder / "server.pem")
    with or_skip(), ExitStack() as stack:
        variables = stack.enter_context(servers.s3(folder / "s3"))
        _, redis_url = stack.enter_context(servers.redis(folder / "redis"))
        triton, triton_url = stack.enter_context(servers.triton(folder / "repository", folder))
        flags = ["--data", "s3://skyaid/a", "--redis-url", redis_url, "--triton-url", triton_url]
        flags += ["--tls-cert", str(pem), "--tls-key", str(pem)]
        station = stack.enter_context(Station(folder, *flags, SKYAID_TOKEN="", **variables))
        station.token = (folder / "home/skyaid/server/token").read_text().strip()
        station.client = Client(station.url.replace("http", "https"), station.token, folder / "ca.pem")
        station.triton, station.triton_url = triton, triton_url
        keys = {"key": variables["AWS_ACCESS_KEY_ID"], "secret": variables["AWS_SECRET_ACCESS_KEY"]}
        station.bucket = s3fs.S3FileSystem(endpoint_url=variables["AWS_ENDPOINT_URL"], use_listings_cache=False, **keys)
        yield station


def test_triton_batches_and_stays_within_the_tolerance(outside, first_aid, long_flight, expected, record_property):
    cases = [(first_aid, "assist"), (long_flight, "search"), (first_aid, "assist")]
    jobs = [outside.client.submit([path], Options(mode=mode)) for path, mode in cases]
    for job, case in zip(jobs, cases, strict=True):
        result, frames = outcome(outside.client, job.id)
        assert result["status"] == "complete"
        record_property("differences", worst := differences(frames, expected(*case)[1]))
        assert all(worst[name] <= limit for name, limit in TOLERANCE.items()), worst
    statistics = InferenceServerClient(outside.triton_url).get_inference_statistics().model_stats
    sizes = {model.name.partition("_")[0]: [batch.batch_size for batch in model.batch_stats] for model in statistics}
    record_property("batches", sizes)
    assert sizes.keys() == {"detector", "verifier", "pose", "graph", "awareness"}
    assert max(sizes["detector"]) > 1


def test_without_triton_it_is_unready_and_its_jobs_wait(outside, fly_over):
    trusting = httpx.Client(verify=ssl.create_default_context(cafile=outside.folder / "ca.pem"), trust_env=False)
    outside.triton.stop()
    job = outside.client.submit([fly_over])
    until(lambda: "detection" in trusting.get(f"{outside.client.url}/readyz").json()["missing"])
    assert outside.client.job(job.id).status == "running"
    outside.triton.revive()
    assert outside.client.wait(job.id).status == "complete"


def test_a_file_of_several_blocks_is_joined_in_the_bucket_and_deleted(outside, fly_over, tmp_path):
    padding = 20 * 2**20
    (path := tmp_path / "big.mp4").write_bytes(
        fly_over.read_bytes() + padding.to_bytes(4) + b"free" * (padding // 4 - 1)
    )
    job = outside.client.wait(outside.client.submit([path]).id)
    assert job.status == "complete"
    [stored] = outside.bucket.find(f"skyaid/a/jobs/{job.id}/input")
    assert outside.bucket.cat_file(stored) == path.read_bytes()
    assert outside.bucket.find(f"skyaid/a/jobs/{job.id}/crops")
    outside.client.delete(job.id)
    assert outside.bucket.du(f"skyaid/a/jobs/{job.id}") == outside.bucket.du("skyaid/a/uploads") == 0


def test_the_token_is_made_and_kept_private_and_grpc_has_tls(outside):
    assert (outside.folder / "home/skyaid/server/token").stat().st_mode & 0o777 == 0o600
    assert outside.token in outside.log.read_text()
    credentials = grpc.ssl_channel_credentials((outside.folder / "ca.pem").read_bytes())
    stub = jobs_pb2_grpc.JobServiceStub(grpc.secure_channel(f"127.0.0.1:{outside.grpc_port}", credentials))
    listed = stub.ListJobs(jobs_pb2.ListJobsRequest(), metadata=[("authorization", f"Bearer {outside.token}")])
    assert [job.id for job in listed.jobs] == [job.id for job in outside.client.jobs()]
    with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
        Authorised(jobs_pb2_grpc.JobServiceStub(outside.channel())).ListJobs(jobs_pb2.ListJobsRequest())
