"""Finds people in drone footage, and assesses the awareness of a bystander who gives first aid."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from skyaid.offline import silence_libraries

if TYPE_CHECKING:
    from skyaid.picture import detect

__all__ = ["detect"]
__version__ = "0.1.0"

silence_libraries()


def __getattr__(name: str) -> Any:
    """`detect` is imported when it is first used, so that the command starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("skyaid.picture"), name)
