import pytest

from skyaid.errors import SettingsError
from skyaid.settings import load_settings


def test_flags_beat_variables_and_variables_beat_the_file(tmp_path, monkeypatch):
    (file := tmp_path / "skyaid.toml").write_text('mode = "assist"\nmin_score = 0.2\nthreads = 1', encoding="utf-8-sig")
    monkeypatch.setenv("SKYAID_MIN_SCORE", "0.4")
    monkeypatch.setenv("SKYAID_THREADS", "2")
    monkeypatch.setenv("SKYAID_SERVICE_HOST", "set by Kubernetes")
    settings = load_settings(file, threads=3, mode=None)
    assert (settings.mode, settings.min_score, settings.threads, settings.interval_s) == ("assist", 0.4, 3, 0.2)


@pytest.mark.parametrize(
    ("text", "variables", "flags", "cause"),
    [
        ("min_scor = 0.2", {}, {}, r"skyaid\.toml: min_scor: unknown key"),
        ("mode = assist", {}, {}, "not a UTF-8 TOML file"),
        ("", {"SKYAID_MINSCORE": "0.2"}, {}, "Did you mean SKYAID_MIN_SCORE"),
        ("", {"SKYAID_MODE": "rescue"}, {}, r"SKYAID_\* variables: mode: "),
        ("", {}, {"min_score": 50}, "flags: min_score: "),
        ("", {}, {"min_score": float("nan")}, "flags: min_score: "),
    ],
)
def test_a_bad_setting_is_named(tmp_path, monkeypatch, text, variables, flags, cause):
    (file := tmp_path / "skyaid.toml").write_text(text)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SettingsError, match=cause):
        load_settings(file, **flags)
