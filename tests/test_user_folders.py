from skyaid import user_folders


def test_data_stored_in_the_xdg_folder_stays_in_use_where_the_system_has_another(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(user_folders, "user_data_path", lambda *_, **__: tmp_path / "AppData")
    assert user_folders.data_home() == tmp_path / "AppData"
    (tmp_path / "skyaid").mkdir()
    assert user_folders.data_home() == tmp_path / "skyaid"
