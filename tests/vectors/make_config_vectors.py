"""Records what Hydra 1.3 and OmegaConf 2.3 give, for tests/hydra/test_yaml_vectors.c.

With no arguments it rewrites config/cases.jsonl. For a wider comparison:

    python make_config_vectors.py --random 3000 --yaml a.yaml b.yaml -o wide.jsonl
    TTSPREP_CONFIG_VECTORS=wide.jsonl build/tests/hydra/test_yaml_vectors

A tree is a set of lines, one for each resolved value. A record with "file" or "yaml" gives a configuration and its
tree. The records with "overrides" after it give the lines that those remove and add. "refused" stands for any error.
A record with "quoted" gives an override value that was seen to read back as "text".
"""

import argparse
import copy
import json
import math
import os
import random
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_dir
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import MissingConfigException
from omegaconf import DictConfig, ListConfig, OmegaConf
from omegaconf.errors import InterpolationToMissingValueError, MissingMandatoryValue, OmegaConfBaseException

Record = dict[str, Any]

FOLDER = Path(__file__).resolve().parent / "config"
MAX_DEPTH = 8  # maps that refer to each other have no bottom
PARSER = OverridesParser.create()

SCALARS = r"""1e-05 1e3 1E+3 1.e3 .5 -.5 .5e3 .5e+3 1_000 1__0 1_0e2 1__0e2 1_.5e3 017 018 0 -0 0x1F 0b101 0o7 1:30 1:60
0:30 1:30.5 -1:2:3 .inf -.INF .NaN -.nan inf yes No ON off y tRUE ~ Null nULL 2001-01-01 '12' "yes" ??? '???' 1e999 1e16
1e15 0.0001 0.00001 -0.0 65.4063949584961 123456789012345678901234567890 "a\tb\u00e9" 'it''s' [a,1.50,null,{b:c}]"""
DOCUMENTS = [
    "",
    "---\n",
    "a: !!str 1\nb: !!float 2\nc: !!int '3'",
    "a: !!python/object/apply:pathlib.PosixPath\n- /\n- data\n- x.json",
    "a: |\n  one\n  two\nb: >-\n  one\n  two",
    "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {z: 3, <<: [*a, *b]}\nd: {<<: *a, <<: *b}\ne: {'<<': 1}",
    "a: 1\nb: {c: 1, c: 2}",
    "a: &a [*a]",
    "a: &x 1\nb: &x 2",
    "a: *x",
    "a: {<<: 1}",
    "a: !thing 1",
    "a: 1\n---\nb: 2",
    "a:\n\tb: 1",
    "a: ${b}\nb: ${a}\nc: {d: '${c}'}\ne: ${nope}\nf: ${...f}\ng: ${mul:1,2}\nh: 1",
    "a: b\nb: {c: [5]}\nd: ${${a}.c.0}\ne: ${ b[c][0] }\nf: ${[b].c}\ng: \\\\${a}\\\\\nh: \\\\\\${a}\ni: $a$${a}",
]
WORDS = r"""1 -2 +3 007 1_000 1__0 0.5 .5 1. 1e3 1E-3 1e -inf NaN TRUE false Null ??? x /a/b.json a:b é a=b a,b 1,2 []
{} [a,b] [1,[2,{a:3}]] [1,] [1 {a:1} {size:1} {a:{b:1}} {hop:???} {a:1,a:2} {'a':1} {a:} {null:1} 'x' "1" '' 'x 'a'b
choice(1,2) range(1,3) a(b ${rate} ${name} ${model} ${kinds} ${manifest} ${.name} ${nope} ${floor}_${upper} x${kinds}
${ ${} '${rate' '${a..b}' ${oc.env:TTSPREP_TEST_HOME} ${oc.env:TTSPREP_TEST_UNSET} ${oc.env:TTSPREP_TEST_UNSET,null}
${oc.env:TTSPREP_TEST_UNSET,1e3} ${oc.env:TTSPREP_TEST_UNSET,} ${oc.env:TTSPREP_TEST_UNSET,'a,b'}
'${oc.env:TTSPREP_TEST_UNSET,[1,{a:true}]}' C:\x\\y 'a\'b\\' \${rate} '\\${rate}'"""
VALUES = [*WORDS.split(), "", " a b ", " 1 ", "['a', 'b']", "[ 1 , 2 ]", "{a : 1, b c: d:e}", "[1] ", r"a\,b\ \="]
PIECES = [*"abe_019.-+ \t,:=[]{}'\"\\$?/@*#~)", "${", "${name}", "${.", "${x:", "null", "true", "\\\\"]
OVERRIDES = """+rate=1 ++rate=1 +upper=1 +manifest=a +model.needs=a ~upper ~manifest ~rate=22050.0 ~rate=1 ~trim=0
~kinds=[pitch,energy,3] ~kinds.0 kinds.1=x kinds.3=x +kinds.3=x kinds[0]=x model.layers.0.width=5 model.decoder.size=1
+model.decoder.new=1 ~model.decoder.size model={decoder:{size:1}} model={new:1} +model={new:1} model=[1] kinds={a:1}
+a.b.c=1 +a/b=1 a@b=1 voice=low +voice=1 +voice={a:1} hydra.run.dir=x hydra/job_logging=stdout rate =1 +++a=1 ~~rate"""
COMMANDS = [
    ["rate=96000", "kinds=['a', 'b']", "~model.encoder", "+model.encoder._target_=a.B", "manifest=m.json"],
    *([override] for override in OVERRIDES.split()),
]


def describe(value: object) -> str:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return f"bool {int(value)}"
    if isinstance(value, int):
        return f"int {float(value):.0f}"
    if isinstance(value, float):
        return "float nan" if math.isnan(value) else f"float {struct.pack('>d', value).hex()}"
    return f"string {value}"


def tree_lines(node: Any, path: str = "", depth: int = 0) -> Iterator[str]:
    if not OmegaConf.is_config(node):
        yield f"{path} {describe(node)}"
        return
    is_list = isinstance(node, ListConfig)
    yield f"{path} {'list' if is_list else 'map'}"
    for key in () if depth == MAX_DEPTH else range(len(node)) if is_list else node:
        try:
            child = node[key]
        except (MissingMandatoryValue, InterpolationToMissingValueError):
            yield f"{path}/{key} missing"
        except OmegaConfBaseException:
            yield f"{path}/{key} error"
        else:
            yield from tree_lines(child, f"{path}/{key}", depth + 1)


def run_hydra(path: Path, overrides: list[str]) -> DictConfig:
    with initialize_config_dir(str(path.parent), version_base="1.1"):
        return compose(path.name, overrides)


def apply_quickly(base: DictConfig, overrides: list[str]) -> DictConfig:
    """Hydra's own steps after composing, which takes most of its time."""
    config = copy.deepcopy(base)
    parsed = PARSER.parse_overrides(overrides)
    if any(override.is_sweep_override() for override in parsed):
        raise ValueError("a sweep")
    ConfigLoaderImpl._apply_overrides_to_config(parsed, config)
    return config


def load(path: Path) -> DictConfig:
    try:
        return run_hydra(path, [])
    except MissingConfigException:
        config = OmegaConf.load(path)
        del config["defaults"]
        OmegaConf.set_struct(config, True)
        return config


def random_text(rng: random.Random, pieces: list[str]) -> str:
    return "".join(rng.choices(pieces, k=rng.randint(1, 6)))


def random_override(rng: random.Random, keys: list[str]) -> str:
    key = (
        rng.choice(keys)
        + rng.choices(["", ".new", ".0", "s", ".a.b", random_text(rng, PIECES)], [14, 2, 1, 1, 1, 1])[0]
    )
    text = random_text(rng, PIECES)
    reference = f"${{{rng.choice(keys)}}}"
    value = rng.choices([rng.choice(VALUES), text, f"'{text}'", f"[{text}]", reference], [6, 2, 1, 1, 1])[0]
    prefix = rng.choice(["", "", "", "+", "++", "++", "~"])
    return prefix + key if prefix == "~" and rng.random() < 0.7 else f"{prefix}{key}={value}"


def file_records(path: Path, commands: list[list[str]], n_random: int, rng: random.Random) -> Iterator[Record]:
    base = load(path)
    before = set(tree_lines(base))
    yield {"file": os.path.relpath(path, FOLDER), "tree": sorted(before)}
    lines = sorted(before - {" map"})
    lines += [line for line in lines if line.endswith(" map")] * 3  # merging has the most rules
    keys = [line.split(" ")[0][1:].replace("/", ".") for line in lines]
    randoms = [[random_override(rng, keys) for _ in range(rng.choice([1, 1, 1, 2, 3]))] for _ in range(n_random)]
    for i, overrides in enumerate(commands + randoms):
        try:
            config = run_hydra(path, overrides) if i < len(commands) else apply_quickly(base, overrides)
        except Exception:  # noqa: BLE001 - Hydra lets many kinds through
            yield {"overrides": overrides, "refused": True}
        else:
            after = set(tree_lines(config))
            yield {"overrides": overrides, "removed": sorted(before - after), "added": sorted(after - before)}


def document_record(text: str) -> Record:
    try:
        return {"yaml": text, "tree": sorted(tree_lines(OmegaConf.create(text)))}
    except Exception:  # noqa: BLE001 - so does OmegaConf
        return {"yaml": text, "refused": True}


def quoting_record(text: str) -> Record:
    quoted = re.sub(r"(\\*)(\$\{|')", r"\1\1\\\2", text)
    quoted = "'" + quoted + "\\" * (len(text) - len(text.rstrip("\\"))) + "'"
    if apply_quickly(OmegaConf.create({"k": 0}), [f"k={quoted}"]).k != text:
        raise ValueError(f"{quoted} does not read back as {text}")
    return {"text": text, "quoted": quoted}


def records(extra_files: list[Path], n_random: int) -> Iterator[Record]:
    rng = random.Random(1)
    yield from file_records(FOLDER / "plain.yaml", COMMANDS + [[f"folder={value}"] for value in VALUES], n_random, rng)
    yield from file_records(FOLDER / "composed.yaml", [], 0, rng)
    for path in extra_files:
        yield from file_records(path.resolve(), [], math.ceil(n_random / len(extra_files)), rng)
    numbers = ["1" * rng.randint(0, 1) + random_text(rng, [*"00179_..e+:x", "e-"]) + "0" for _ in range(n_random // 2)]
    yield from (document_record(f"a: {scalar}\nb: <${{a}}>") for scalar in SCALARS.split() + numbers)
    yield from map(document_record, DOCUMENTS)
    yield from (quoting_record(random_text(rng, [*"\\\\'\"${}é \n,a", "${"])) for _ in range(n_random // 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--random", type=int, default=100, help="seeded commands for plain.yaml, and again for --yaml")
    parser.add_argument("--yaml", type=Path, nargs="*", default=[], help="further configurations")
    parser.add_argument("-o", "--output", type=Path, default=FOLDER / "cases.jsonl")
    args = parser.parse_args()
    os.environ["TTSPREP_TEST_HOME"] = "/home/a b"
    os.environ.pop("TTSPREP_TEST_UNSET", None)
    args.output.write_text("".join(json.dumps(record) + "\n" for record in records(args.yaml, args.random)))


if __name__ == "__main__":
    main()
