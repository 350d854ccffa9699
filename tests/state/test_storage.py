import pytest
from botocore.exceptions import ClientError
from s3fs.errors import translate_boto_error

from skyaid.errors import ConflictError
from skyaid.gateway.uploads import Uploads
from skyaid.state.storage import Storage


def test_the_second_of_two_conditional_writes_is_a_conflict(storage):
    storage.write("a", b"first", once=True)
    with pytest.raises(ConflictError):
        storage.write("a", b"second", once=True)
    assert storage.read("a") == b"first"


def test_an_upload_resumes(storage):
    uploads = Uploads(storage, 100)
    appender = uploads.continued(uploads.create("a.mp4", 10, "key"), 0)
    appender.write(b"half")
    appender.flush()
    assert uploads.received(uploads.create("a.mp4", 10, "key")) == 4


@pytest.mark.parametrize(
    "answer", [{"Code": "PreconditionFailed", "Condition": "If-None-Match"}, {"Code": "ConditionalRequestConflict"}]
)
def test_both_of_awss_refusals_are_conflicts(answer):
    class Refusing:
        def pipe_file(self, *_, **__):
            raise translate_boto_error(ClientError({"Error": answer}, "PutObject"))

    with pytest.raises(ConflictError):
        Storage(Refusing(), "bucket").write("a", b"", once=True)
