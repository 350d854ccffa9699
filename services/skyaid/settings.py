"""Settings come from flags, then `SKYAID_*` variables, then one TOML file."""

import difflib
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import pydantic_settings
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FilePath,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

from skyaid.errors import InputError, SettingsError, first_fault
from skyaid.types import Mode, Named

INTERVAL_S = {Mode.SEARCH: 0.5, Mode.ASSIST: 0.2}
PREFIX = "SKYAID_"


StageName = Literal["detection", "tracking", "verification", "depth", "pose", "graph", "awareness"]
STAGE_NAMES: tuple[StageName, ...] = get_args(StageName)
SERVICE_NAMES: tuple[StageName | Literal["worker"], ...] = (*STAGE_NAMES, "worker")


class Options(BaseModel):
    """The settings that one job may choose for itself."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    mode: Mode = Mode.SEARCH
    every_frame: bool = False
    min_score: float | None = Field(default=None, ge=0.01, le=1)  # None: as the detector's manifest says
    telemetry_offset: float | None = Field(default=None, allow_inf_nan=False)
    gps_order: Literal["lat-lon", "lon-lat"] | None = None
    takeoff_elevation: float | None = Field(default=None, ge=-500, le=9000)
    gimbal_pitch: float | None = Field(default=None, ge=-90, le=0)
    gimbal_heading: float | None = Field(default=None, ge=-180, le=360)
    focal_35mm: float | None = Field(default=None, ge=5, le=5000)
    roles: str = Field(default="", max_length=2000)  # "3=patient,4=none"
    advisories: bool | None = None  # None: only from a model that has learned from real ratings

    @field_validator("roles")
    @classmethod
    def _names_roles(cls, roles: str) -> str:
        if not re.fullmatch(
            r"([0-9]{1,9}=(patient|bystander|instructor|none)(,|\Z))*", roles := roles.replace(" ", "")
        ):
            raise ValueError("expected TRACK=ROLE, such as 3=patient,4=bystander,5=instructor,6=none")
        return roles

    @property
    def named_roles(self) -> Named:
        pairs = re.findall(r"([0-9]+)=(\w+)", self.roles)
        return {int(track): None if role == "none" else role for track, role in pairs}

    @property
    def interval_s(self) -> float:
        """The longest time between analysed frames."""
        return 0.0 if self.every_frame else INTERVAL_S[self.mode]


class Settings(BaseSettings, Options):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, extra="forbid", frozen=True)

    models: str | None = None  # None: as `skyaid models use` chose, else starter
    threads: int | None = Field(default=None, ge=1, le=256)  # None: one for each core, up to 8
    telemetry: Path | None = None
    dem: Path | None = None


class Service(BaseModel):
    """How one deployment runs."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    min_replicas: PositiveInt = 1
    max_replicas: PositiveInt = 1
    cpus: float = Field(default=0.1, ge=0)  # what Ray sets aside for a replica; not a limit
    gpus: float = Field(default=0, ge=0, le=1)
    max_batch: PositiveInt | None = None  # None: 1 on a CPU, and 8 on a GPU or Triton
    target_load: PositiveFloat = 4  # requests in hand for each replica; for detection, tasks that wait
    upscale_delay_s: NonNegativeFloat = 10
    downscale_delay_s: NonNegativeFloat = 300

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min_replicas > self.max_replicas:
            raise ValueError("min_replicas is above max_replicas")
        return self


class ServerSettings(Settings):
    """Those of `Options` are the defaults for jobs."""

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=1, le=65535)
    grpc_port: int = Field(default=9000, ge=1, le=65535)
    tls_cert: FilePath | None = None
    tls_key: FilePath | None = None
    token: SecretStr | None = Field(default=None, min_length=8)
    storage: str | None = None  # a folder or an fsspec URL; None: beside the model sets
    redis_url: SecretStr | None = None
    ray_address: str | None = None
    serve_url: str = "http://127.0.0.1:8001"  # Ray Serve's proxy, as the gateway reaches it
    triton_url: str | None = None
    tiles: FilePath | None = None  # an MBTiles file for the console's map
    stream_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    retention_days: PositiveFloat | None = None
    max_job_gb: PositiveFloat = 256
    max_open_jobs: PositiveInt = 500
    max_streams: PositiveInt = 16
    services: dict[StageName | Literal["worker"], Service] = {}

    @field_validator("stream_hosts", mode="before")
    @classmethod
    def _listed(cls, hosts: Any) -> Any:
        return hosts.replace(",", " ").split() if isinstance(hosts, str) else hosts

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.tls_cert is None) != (self.tls_key is None):
            raise ValueError("give tls_cert and tls_key together")
        if self.telemetry is not None:
            raise ValueError("telemetry belongs to one job, so send it with the footage")
        return self

    @property
    def max_job_bytes(self) -> int:
        return int(self.max_job_gb * 10**9)

    def url_at(self, host: str) -> str:
        return f"http{'s' if self.tls_cert else ''}://{f'[{host}]' if ':' in host else host}:{self.port}"

    def service(self, name: StageName | Literal["worker"]) -> Service:
        return self.services.get(name, Service())

    def for_job(self, options: Options, **files: Path) -> Settings:
        return self.model_copy(update=dict(options) | files)


def load_settings(file: Path | None, **flags: Any) -> Settings:
    """A flag that is None was not given."""
    return _load(Settings, file, flags)


def load_server_settings(file: Path | None, **flags: Any) -> ServerSettings:
    return _load(ServerSettings, file, flags)


def _load[Kind: Settings](kind: type[Kind], file: Path | None, flags: dict[str, Any]) -> Kind:
    _refuse_misspelt_variables()
    others = ServerSettings.model_fields.keys() - kind.model_fields.keys()  # one file serves every command
    try:
        layers = {
            str(file): {key: value for key, value in (_read(file) if file else {}).items() if key not in others},
            f"{PREFIX}* variables": EnvSettingsSource(kind)(),
            "flags": {name: value for name, value in flags.items() if value is not None},
        }
        return kind.model_validate({key: value for layer in layers.values() for key, value in layer.items()})
    except pydantic_settings.SettingsError as error:
        raise SettingsError(f"{PREFIX}SERVICES: not JSON.") from error
    except ValidationError as error:
        place = error.errors()[0]["loc"]
        origin = next((name for name, layer in reversed(layers.items()) if place and place[0] in layer), "settings")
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
    known = [name.upper() for name in (*ServerSettings.model_fields, "config", "url", "ca_cert")]
    for variable in os.environ:
        name = variable.removeprefix(PREFIX)
        ours = name != variable and "_SERVICE_" not in variable and "_PORT_" not in variable
        if ours and name not in known and (meant := difflib.get_close_matches(name, known, 1, 0.8)):
            raise SettingsError(f"{variable}: unknown setting. Did you mean {PREFIX}{meant[0]}?")


def options_over(defaults: Options, given: dict[str, Any]) -> Options:
    try:
        return Options.model_validate(defaults.model_dump(include=set(Options.model_fields)) | given)
    except ValidationError as error:
        raise InputError(first_fault(error)) from error
