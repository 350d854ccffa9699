"""Where pulled and imported model sets are kept, by name, and which of them is in use."""

import re
from pathlib import Path

from skyaid.errors import ModelError
from skyaid.user_folders import data_home

ACTIVE_FILE = ".active"


def store() -> Path:
    return data_home() / "models"


def folder_for(name: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name) or name == "starter":
        raise ModelError(f"{name!r} cannot name a model set. Use letters, digits, dots and dashes.")
    return store() / name


def stored_names() -> list[str]:
    return sorted(path.name for path in store().glob("[!.]*") if path.is_dir())


def active() -> str:
    """What `skyaid models use` last chose."""
    path = store() / ACTIVE_FILE
    return path.read_text(encoding="utf-8") if path.exists() else "starter"


def activate(name_or_folder: str) -> None:
    store().mkdir(parents=True, exist_ok=True)
    (store() / ACTIVE_FILE).write_text(name_or_folder, encoding="utf-8")
