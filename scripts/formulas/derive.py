#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""
Usage: derive.py SOURCE [FOLDER]
Writes the formula files of FOLDER (default: user/model/formulas) from SOURCE, the pmu-events that
fetch.sh gives. docs/internals/formulas.md explains the rules.
"""

import re
import sys
import textwrap
from dataclasses import replace
from pathlib import Path

sys.dont_write_bytecode = True
from models import METRICS, PMU_NAMES, WORDS, SHIPPED, ArmModel, AtomModel, CoreModel, ZenModel
from pmu_events import read_cores

# These allow for what older versions of perf counted, so they are not derived.
WRITTEN = ("skylake", "icelake", "neoverse-n2")
MARK = "# Derived by scripts/formulas/derive.py"


def x86_models(source):
    cores = list(read_cores(source, "x86", ".*"))
    for core in cores:
        if core.folder.startswith("amdzen") and "retiring" in core.metrics:
            yield ZenModel(core.folder.removeprefix("amd"), core)
        elif core.has("TOPDOWN.SLOTS") or core.has("EXE_ACTIVITY.EXE_BOUND_0_PORTS"):
            yield CoreModel(core.folder, core)
        elif core.has("TOPDOWN_RETIRING.ALL") or core.has("TOPDOWN_RETIRING.ALL_P"):
            yield AtomModel(core.folder + PMU_NAMES[core.pmu][0], core)


def arm_models(source):
    for core in read_cores(source, "arm64", "arm/neoverse-.*"):
        for design in core.folder.split("-")[1:]:
            name = f"neoverse-{design}"
            parts = WORDS["parts"].get(name, "").split() or [f"0x{cpu[-4:-1]}" for cpu in core.cpus]
            yield ArmModel(name, replace(core, cpus=[f"0x41-{part}" for part in parts]))


def order(model):
    """A model extends an earlier one: so the written come first, and hybrid CPUs last."""
    first_cpu = re.findall(r"-(\d+)-\W*(\w)\W?(\w)", model.core.cpus[0])
    return (model.name not in WRITTEN, model.core.pmu != "cpu",
            [(int(family), high + low) for family, high, low in first_cpu], model.name)


def lend_metrics(models):
    """A core without metrics takes those of the newest of its kind that has them."""
    for model in models:
        if model.source_of("retiring") or model.core.arch != "x86":
            continue
        lenders = [other for other in models if type(other) is type(model) and not other.lender
                   and other.source_of("retiring") and other.core.pmu != "cpu"]
        model.lender = max(lenders, key=order)
        model.core.metrics = model.lender.core.metrics


def section(title, keys):
    lines = [textwrap.fill(f"{key} = {value}", 100, subsequent_indent="    ",
                           break_long_words=False, break_on_hyphens=False)
             if key != "cpu" else f"cpu = {value}" for key, value in keys.items() if value]
    return [f"[{title}]\n" + "\n".join(lines) + "\n"] if lines else []


def text_of(model, base, models, version):
    siblings = [other.name for other in models
                if other.core.folder == model.core.folder and other.core.pmu != model.core.pmu]
    head = {
        "title": model.title(),
        "cpu": "|".join(model.core.cpus),
        "pmu": PMU_NAMES[model.core.pmu][1],
        "other_cores": " ".join(siblings) if model.core.pmu == "cpu_core" else "",
        "extends": base and base.name,
    }
    if base:
        model.add_vector_terms()
    else:
        model.derive()
    credit = (f"{MARK[2:]} from Linux {version}, tools/perf/pmu-events/arch/{model.core.arch}/"
              f"{model.core.folder} (GPL-2.0), where the formulas and event codes are "
              f"{model.vendor}'s. The descriptions are pwrtrace's own. {model.remark()}")
    comment = textwrap.fill(credit, 100, initial_indent="# ", subsequent_indent="# ",
                            break_on_hyphens=False)
    parts = [f"# SPDX-License-Identifier: GPL-2.0\n#\n{comment}\n"]
    parts += section("model", {**head, "together": " ".join(model.together)})
    parts += section("events", {name: " ".join(spellings)
                                for name, spellings in model.events.items()})
    parts += section("defaults", {name: " ".join(text.split())
                                  for name, text in WORDS["defaults"].items()
                                  if name in model.events})
    parts += section("terms", model.terms) + section("notes", model.notes)
    for name in METRICS:
        parts += section(f"metric {name}", model.metrics.get(name, {}))
    return "\n".join(parts)


def main(source, folder=SHIPPED):
    source, folder = Path(source), Path(folder)
    version = (source / "version").read_text().strip()
    models = sorted([*x86_models(source), *arm_models(source)], key=order)
    lend_metrics(models)
    firsts, texts = {}, {}
    for model in models:
        base = firsts.setdefault(model.signature(), model)
        if model.name not in WRITTEN:
            texts[folder / model.kind / f"{model.name}.ini"] = text_of(
                model, None if base is model else base, models, version)
    for path in folder.glob("*/*.ini"):
        if MARK in path.read_text():
            path.unlink()
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    print(f"Derived {len(texts)} models from Linux {version}.")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__.strip())
    main(*sys.argv[1:])
