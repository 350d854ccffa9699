"""Renders the Helm chart."""

import subprocess
from pathlib import Path

import yaml

from loadtests.servers import program
from served import or_skip

ROOT = Path(__file__).parents[1]


def helm(*arguments):
    with or_skip():
        command = [program("helm"), "template", "sky", ROOT / "k8s/skyaid", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def rendered(*arguments):
    run = helm(*arguments)
    assert run.returncode == 0, run.stderr
    return [one for one in yaml.safe_load_all(run.stdout) if one]


def named(objects, kind, name="sky"):
    [found] = (one for one in objects if (one["kind"], one["metadata"]["name"]) == (kind, name))
    return found
