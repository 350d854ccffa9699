"""Settings come from flags, then `SKYAID_*` variables, then one TOML file."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from skyaid.errors import SettingsError, first_fault
from skyaid.types import Mode

INTERVAL_S = {Mode.SEARCH: 0.5, Mode.ASSIST: 0.2}
PREFIX = "SKYAID_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, extra="forbid", frozen=True)

    mode: Mode = Mode.SEARCH
    every_frame: bool = False
    min_score: float | None = Field(default=None, ge=0.01, le=1)  # None: as the detector's manifest says
    models: str | None = None  # None: as `skyaid models use` chose, else starter
    threads: int | None = Field(default=None, ge=1, le=256)  # None: one for each core, up to 8
    telemetry: Path | None = None
    telemetry_offset: float | None = Field(default=None, allow_inf_nan=False)
    gps_order: Literal["lat-lon", "lon-lat"] | None = None
    dem: Path | None = None
    takeoff_elevation: float | None = Field(default=None, ge=-500, le=9000)
    gimbal_pitch: float | None = Field(default=None, ge=-90, le=0)
    gimbal_heading: float | None = Field(default=None, ge=-180, le=360)
    focal_35mm: float | None = Field(default=None, ge=5, le=5000)

    @property
    def interval_s(self) -> float:
        """The longest time between analysed frames."""
        return 0.0 if self.every_frame else INTERVAL_S[self.mode]


def load_settings(file: Path | None, **flags: Any) -> Settings:
    """A flag that is None was not given."""
    _refuse_misspelt_variables()
    given = {name: value for name, value in flags.items() if value is not None}
    layers = {
        str(file): _read(file) if file else {},
        f"{PREFIX}* variables": EnvSettingsSource(Settings)(),
        "flags": given,
    }
    values = {key: value for layer in layers.values() for key, value in layer.items()}
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        key = error.errors()[0]["loc"][0]
        origin = next(name for name, layer in reversed(layers.items()) if key in layer)
        raise SettingsError(f"{origin}: {first_fault(error)}") from error


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"{file}: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise SettingsError(f"{file}: not a UTF-8 TOML file ({error}).") from error


def _refuse_misspelt_variables() -> None:
    """Only near misses: Kubernetes puts variables of its own under the prefix of any service named skyaid."""
    known = [name.upper() for name in Settings.model_fields]
    for variable in os.environ:
        name = variable.removeprefix(PREFIX)
        if name != variable and name not in known and (meant := difflib.get_close_matches(name, known, 1, 0.8)):
            raise SettingsError(f"{variable}: unknown setting. Did you mean {PREFIX}{meant[0]}?")
