"""A release is one set of weights under one version of the stages. A job is analysed by one release only."""

import hashlib

from skyaid import __version__
from skyaid.models.folders import ModelSet
from skyaid.state.journal import STATE_VERSION


def release_of(models: ModelSet) -> str:
    manifests = [model and model.manifest.model_dump_json() for model in vars(models).values()]
    return hashlib.sha256(repr((__version__, STATE_VERSION, manifests)).encode()).hexdigest()[:12]
