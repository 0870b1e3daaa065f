"""`ttsprep verify` agrees with the real NeMo on seeded corpora: no missed fault, no false error, the right cause.

The environment variable SEED (default 0) picks other corpora for the same scenarios.
"""

import functools
import json
import os
import random
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from nemo_support import nemo_args, snapshot
from scenarios import commands, contents, folders, lengths, sound  # noqa: F401 (they fill SCENARIOS)
from scenarios.corpus import Folder
from scenarios.registry import SCENARIOS
from scenarios.truth import LENGTH_CODES, UNUSABLE, Run

SEED = os.environ.get("SEED", "0")
FINDINGS_PAGE = Path(__file__).resolve().parents[2] / "docs" / "findings.md"

# Random voices need not fit the fixed statistics, and some windows hold less than two periods of the lowest pitch.
INCIDENTAL_WARNINGS = {"pitch_stats", "window_too_short"}

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning", "ignore::RuntimeWarning")


@functools.cache
def documented_codes():
    section = FINDINGS_PAGE.read_text(encoding="utf-8").split("\n## Codes from verify\n")[1].split("\n## ")[0]
    cells = [line.split("|")[1] for line in section.splitlines() if line.startswith("|")]
    return set(re.findall(r"`(\w+)`", " ".join(cells)))


def place_of(finding):
    return (Path(finding["manifest"]).name, finding["line"]) if finding["line"] else None


def of_severity(findings, severity):
    return [finding for finding in findings if finding["severity"] == severity]


def missed(scenario, faults, errors):
    """What NeMo shows and verify does not report. A finding about the whole command answers for any line."""
    collided = {place for code, place in errors if code == "cache_collision"}
    return {
        (symptom, place)
        for symptom, place in faults
        if not {(code, at) for code in (scenario.errors if symptom == UNUSABLE else [symptom]) for at in (place, None)}
        & errors
        # Which of two clips gets the other's lengths depends on which is loaded first.
        and not (symptom in LENGTH_CODES.values() and place in collided)
        # With exact_pad every track is a frame too long, and the one setting is the fault.
        and not (symptom in LENGTH_CODES.values() and ("settings_disagree", None) in errors)
    }


def unfounded(scenario, faults, errors):
    """What verify reports and NeMo does not show. Where NeMo only raises, the code must be the expected one."""
    raised = {place for symptom, place in faults if symptom == UNUSABLE}
    return {
        (code, place)
        for code, place in errors - faults
        if code not in scenario.errors or not (place in raised or (place is None and raised))
    }


def check_against_nemo(scenario, corpus, run, errors):
    run.faults -= {(UNUSABLE, place) for place in corpus.needs_ffmpeg}
    if scenario.unseen:
        assert not run.faults, f"NeMo does show this: {run.exceptions}"
        assert errors == {(code, place) for code in scenario.errors for place in corpus.planted or [None]}
        return
    assert bool(run.faults) == bool(scenario.errors), f"NeMo disagrees with the scenario: {run.faults} {run.exceptions}"
    assert not missed(scenario, run.faults, errors), run.exceptions
    assert not unfounded(scenario, run.faults, errors), f"NeMo shows {run.faults} {run.exceptions}"


def check_codes_and_cause(scenario, corpus, findings):
    errors, warnings = of_severity(findings, "error"), of_severity(findings, "warning")
    assert scenario.errors <= {finding["code"] for finding in errors}
    incidental = INCIDENTAL_WARNINGS | (set() if "val" in corpus.sets else {"no_validation_set"})
    assert scenario.warnings <= {finding["code"] for finding in warnings} <= scenario.warnings | incidental
    assert {finding["code"] for finding in findings} <= documented_codes()
    assert all(finding["fix"] for finding in findings)
    for finding in errors:
        if corpus.cause and finding["line"]:
            assert re.search(corpus.cause, finding["message"]), f"not {corpus.cause}: {finding['message']}"


def check_overrides(ttsprep, arguments, findings):
    """An override that is offered as a fix removes its finding."""
    for finding in findings:
        if finding["fix"].startswith("train with "):
            overrides = shlex.split(finding["fix"].removeprefix("train with "))
            done = ttsprep("verify", *arguments, *overrides, "--json", status=None)
            assert finding["message"] not in [other["message"] for other in json.loads(done.stdout)["findings"]]


def check_build_command(ttsprep, program, yaml, findings):
    """If one build command is the fix for every error, it works when pasted into a shell."""
    fixes = {finding["fix"] for finding in of_severity(findings, "error")}
    if len(fixes) != 1 or not re.match(r"(cp -i .* && )?ttsprep build ", fix := fixes.pop()):
        return
    environment = os.environ | {"PATH": f"{Path(program).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["sh", "-c", fix], env=environment, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, f"{fix}\n{done.stdout}{done.stderr}"
    words = shlex.split(fix)
    ttsprep("verify", "-c", yaml, *nemo_args(Path(words[words.index("-o") + 1])))


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_scenario(scenario, ttsprep, nemo_root, tmp_path, monkeypatch):
    root = tmp_path / "corpus"
    root.mkdir()
    monkeypatch.chdir(root)
    corpus = scenario.corpus(random.Random(f"{SEED} {scenario.name}"), root, ttsprep, nemo_root)
    scenario.plant(corpus)
    yaml, overrides, arguments = corpus.finish()
    arguments += ["--nemo", "2.4"]  # test_verify_versions.py has what differs in 3.0

    before = snapshot(tmp_path)
    done = ttsprep("verify", *arguments, "--json", status=1 if scenario.errors else 0)
    assert snapshot(tmp_path) == before, "verify wrote something"
    findings = json.loads(done.stdout)["findings"]
    print(*done.args, *findings, sep="\n")
    check_overrides(ttsprep, arguments, findings)
    check_build_command(ttsprep, done.args[0], yaml, findings)

    stored = corpus.out / "sup_data" if isinstance(corpus, Folder) and corpus.is_foreign else None
    recomputes = "--deep" in arguments and not isinstance(corpus, Folder)
    run = Run(yaml, overrides, tmp_path, recomputes=recomputes, stored=stored)
    check_against_nemo(scenario, corpus, run, {(f["code"], place_of(f)) for f in of_severity(findings, "error")})
    check_codes_and_cause(scenario, corpus, findings)


def test_every_documented_code_occurs():
    """Each scenario asserts that its own codes are reported."""
    assert documented_codes() == {code for scenario in SCENARIOS for code in scenario.errors | scenario.warnings}


def test_there_are_enough_scenarios(report):
    n_sound = sum(not scenario.errors for scenario in SCENARIOS)
    assert len(SCENARIOS) >= 200
    assert 3 * n_sound >= len(SCENARIOS)
    report(f"{len(SCENARIOS)} scenarios, {n_sound} sound, {sum(bool(s.unseen) for s in SCENARIOS)} that no run shows")
