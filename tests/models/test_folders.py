import json
import shutil

import pytest

from sample.scenes import meadow
from skyaid.errors import ModelError
from skyaid.models.folders import STARTER, read_models
from skyaid.models.runner import cpu_runner


def copy(tmp_path, role, **changes):
    folder = shutil.copytree(STARTER / role, tmp_path / role)
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | changes))
    return folder


def test_the_bundled_weights_fit_in_45_mb_and_name_no_machine():
    files = [path for path in STARTER.rglob("*") if path.is_file()]
    assert 1e6 < sum(path.stat().st_size for path in files) <= 45e6
    assert not [path for path in files if b"site-packages" in path.read_bytes()]


def test_a_folder_replaces_only_the_roles_that_it_holds(tmp_path):
    folder = copy(tmp_path, "detector", name="ours")
    for given in (folder, tmp_path):
        models = read_models(str(given))
        assert (models.detector.manifest.name, models.pose.manifest.name) == ("ours", "starter-pose")


@pytest.mark.parametrize(
    ("role", "changes", "cause"),
    [
        ("detector", {"sha256": "0"}, "do not match the manifest's checksum"),
        ("detector", {"contract": "detector/9"}, "detector/9"),
        ("detector", {"min_scor": 0.5}, "min_scor: unknown key"),
        ("graph", {"sha256": "0"}, "not trained together"),
    ],
)
def test_a_wrong_model_is_refused_with_its_cause(tmp_path, role, changes, cause):
    with pytest.raises(ModelError, match=cause):
        cpu_runner(read_models(str(copy(tmp_path, role, **changes))).detector)


def test_a_name_that_is_not_a_model_never_falls_back():
    with pytest.raises(ModelError, match="stater: no model here"):
        read_models("stater")


def test_a_kept_a_damaged_and_an_unkept_compilation_give_the_same_answer(tmp_path, monkeypatch):
    model, pixels = read_models("starter").detector, meadow(160, 96)[None]
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    answers = [cpu_runner(model)(pixels) for _ in range(2)]
    [kept] = (tmp_path / "skyaid/compiled").iterdir()
    kept.write_bytes(kept.read_bytes()[:100_000])
    answers.append(cpu_runner(model)(pixels))
    assert kept.stat().st_size > 100_000
    monkeypatch.setenv("XDG_CACHE_HOME", str(kept))
    answers.append(cpu_runner(model)(pixels))
    assert len({one["boxes"].tobytes() + one["scores"].tobytes() for one in answers}) == 1
