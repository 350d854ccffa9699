import json
import re
import subprocess

import yaml

from chart import ROOT
from loadtests.servers import program
from served import or_skip

RULES = ROOT / "deploy/prometheus/rules.yml"


def promtool(*arguments, given=None):
    with or_skip():
        run = subprocess.run([program("promtool"), *arguments], input=given, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def expressions():
    panels = json.loads((ROOT / "deploy/grafana/dashboard.json").read_text())["panels"]
    return [target["expr"].replace("$__rate_interval", "1m") for panel in panels for target in panel["targets"]]


def test_promtool_passes_the_rules_and_the_dashboards_queries(tmp_path):
    rules = [{"record": f"panel{number}", "expr": expression} for number, expression in enumerate(expressions())]
    (panels := tmp_path / "panels.yml").write_text(json.dumps({"groups": [{"name": "panels", "rules": rules}]}))
    promtool("check", "rules", RULES, panels)


def test_every_metric_that_they_name_exists(station):
    shown = station.http.get("/metrics").text
    promtool("check", "metrics", given=shown)
    named = set(re.findall(r"skyaid_\w+", RULES.read_text() + " ".join(expressions())))
    assert len(named) > 10
    assert named <= set(re.findall(r"^skyaid_\w+", shown, re.MULTILINE))


def test_the_manual_explains_each_alert():
    manual = (ROOT / "docs/operations.md").read_text()
    alerts = [rule["alert"] for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]]
    assert alerts == re.findall(r"^\| `(Skyaid\w+)`", manual, re.MULTILINE)
