"""Connects to the Redis that the gateway and the services share."""

from typing import Any

import redis
from redis.backoff import ConstantBackoff
from redis.retry import Retry

from skyaid.errors import OutageError, SettingsError
from skyaid.settings import ServerSettings

OUTAGES = (OutageError, redis.RedisError)


def connect(settings: ServerSettings, retries: int = 0) -> Any:
    if settings.redis_url is None:
        raise SettingsError("redis_url: not set. Give the Redis that the gateway and the services share.")
    try:
        url, retry = settings.redis_url.get_secret_value(), Retry(ConstantBackoff(0.5), retries)
        return redis.Redis.from_url(
            url, protocol=2, retry=retry, socket_timeout=20, socket_connect_timeout=2, max_connections=4096
        )
    except ValueError as error:
        raise SettingsError(f"redis_url: {error}.") from error
