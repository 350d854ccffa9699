"""Where skyaid keeps a user's model sets, server data and compiled models."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def data_home() -> Path:
    """Release 0.1.0 used the XDG folder on every system, so what is stored there stays in use."""
    xdg = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "skyaid"
    return xdg if xdg.is_dir() else user_data_path("skyaid", appauthor=False)


def cache_home() -> Path:
    return user_cache_path("skyaid", appauthor=False)
