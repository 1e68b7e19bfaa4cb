# SPDX-License-Identifier: GPL-2.0
"""
Usage: topdown-source.py PMU_EVENTS FORMULAS
Works out perf's own expressions on random counts, gives pwrread the same counts as perf stat would
print them, and compares. It shares no code with scripts/formulas.
"""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

SOURCE, FORMULAS = map(Path, sys.argv[1:])
FIRST_LEVEL = ["frontend_bound", "bad_speculation", "backend_bound", "retiring"]
# What perf reads from the machine: MIDR_EL1, and the slots of PMMIR_EL1.
ARM = {"n1": (0x410FD0C0, None), "n2": (0x410FD490, 5), "n3": (0x410FD8E0, 5),
       "v1": (0x410FD400, 8), "v2": (0x410FD4F0, 8), "v3": (0x410FD830, 10)}
# From arch/x86/events/intel/core.c, and from real_event() in jevents.py.
KERNEL_CODES = {"cpu_clk_unhalted.thread": 0x3C, "cpu_clk_unhalted.core": 0x3C,
                "cpu_clk_unhalted.thread_any": 0x20003C,
                **{f"topdown-{name}": 0x8000 + 0x100 * number for number, name in enumerate(
                    "retiring bad-spec fe-bound be-bound heavy-ops br-mispredict fetch-lat "
                    "mem-bound".split())}}
SHIFTS = {"UMask": ("umask", 8), "EdgeDetect": ("edge", 18), "AnyThread": ("any", 21),
          "Invert": ("inv", 23), "CounterMask": ("cmask", 24)}
LEVELS = [["|"], ["^"], ["&"], ["<", ">"], ["+", "-"], ["*", "/"]]  # as in util/expr.y
OPERATIONS = {"|": lambda a, b: bool(a or b), "^": lambda a, b: bool(a) != bool(b),
              "&": lambda a, b: bool(a and b), "<": lambda a, b: a < b, ">": lambda a, b: a > b,
              "+": lambda a, b: a + b, "-": lambda a, b: a - b, "*": lambda a, b: a * b,
              "/": lambda a, b: a / b, "d_ratio": lambda a, b: a / b, "min": min, "max": max}


def parse(tokens, level=-1):
    if level < 0:
        tree = parse(tokens, 0)
        if tokens and tokens[0] == "if":
            tokens.pop(0)
            condition = parse(tokens, 0)
            assert tokens.pop(0) == "else"
            return "if", condition, tree, parse(tokens)
        return tree
    if level < len(LEVELS):
        tree = parse(tokens, level + 1)
        while tokens and tokens[0] in LEVELS[level]:
            tree = tokens.pop(0), tree, parse(tokens, level + 1)
        return tree
    token = tokens.pop(0)
    if token != "(" and not (tokens and tokens[0] == "("):
        return token
    if token != "(":
        tokens.pop(0)
    arguments = [parse(tokens)]
    while tokens.pop(0) == ",":
        arguments.append(parse(tokens))
    return arguments[0] if token == "(" else (token, *arguments)


def load(arch, folder, unit):
    def entries(directory):
        files = (json.loads(path.read_text()) for path in directory.glob("*.json")
                 if "uncore" not in path.name)
        return [entry for file in files if isinstance(file, list) for entry in file]

    def key(entry):
        return entry.get("EventName", entry.get("MetricName", "")).lower()

    common = {key(entry): entry for entry in entries(SOURCE / arch)}
    own = ({**common.get(entry.get("ArchStdEvent", "").lower(), {}), **entry}
           for entry in entries(SOURCE / arch / folder))
    return {key(entry): entry for entry in own if entry.get("Unit", unit) == unit}


class Run:
    """One run of perf stat. An event gets its count when an expression first asks for it."""

    def __init__(self, table, metrics, seed, machine):
        self.table, self.metrics, self.machine = table, metrics, machine
        self.random, self.counts, self.names = random.Random(seed), {}, {}

    def code(self, event):
        name, *terms = event.lower().split(",")
        if name in KERNEL_CODES:
            return KERNEL_CODES[name]
        entry = self.table[name]
        number = int(entry.get("EventCode", "0"), 0)
        code = number if "midr" in self.machine else number & 0xFF | number >> 8 << 32
        changes = dict(term.split("=") for term in terms)
        for field, (term, shift) in SHIFTS.items():
            code |= int(changes.get(term, entry.get(field, "0")), 0) << shift
        return code

    def count(self, event):
        code = self.code(event)
        # Slots and cycles are many, so that a remainder is not always cut off at zero.
        many = re.search(r"\.slots$|unhalted\.(thread|core)|cycles$|_cyc$|_total$", event, re.I) and \
            "recovery" not in event.lower()
        self.names.setdefault(code, event)
        return self.counts.setdefault(code, self.random.randrange(10**8, 10**9) * (40 if many else 1))

    def value(self, tree):
        if isinstance(tree, tuple) and tree[0] == "if":
            return self.value(tree[2] if self.value(tree[1]) else tree[3])
        if isinstance(tree, tuple) and tree[0] == "strcmp_cpuid_str":
            least, midr = int(tree[1], 0), self.machine["midr"]
            return least >> 4 == midr >> 4 and midr >= least
        if isinstance(tree, tuple):
            return OPERATIONS[tree[0]](*map(self.value, tree[1:]))
        if tree[0].isdigit():
            return float(tree)
        if tree[0] == "#":
            return self.machine[tree]
        name = tree.replace("\\", "").strip("@").split("@")[-1]
        entry = self.metrics.get(name.lower(), {})
        return self.expression(entry) if "MetricExpr" in entry else self.count(name)

    def expression(self, entry):
        tokens = re.findall(r"(?:[\w.#@]|\\.)+|\S", entry["MetricExpr"])
        tree = parse(tokens)
        assert not tokens, entry["MetricExpr"]
        return self.value(tree)

    def percent(self, name):
        entry = self.metrics.get(name) or self.metrics[f"tma_{name}"]
        return self.expression(entry) * float(re.match(r"\d+", entry["ScaleUnit"])[0])

    def spell(self, code, style, pmu):
        name = self.names[code]
        if style == "code":
            return f"{pmu}/r{code:x}/" if pmu.startswith("cpu_") else f"r{code:x}"
        if style == "terms" and "midr" in self.machine:
            return f"{pmu}/event={code:#x}/u"
        if style == "terms":
            return (f"{pmu}/event={code & 0xFF | code >> 32 << 8:#x},umask={code >> 8 & 0xFF:#x},"
                    f"edge={code >> 18 & 1},any={code >> 21 & 1},cmask={code >> 24 & 0xFF}/u")
        return f"{pmu}/{name}/" if pmu.startswith("cpu_") or "," in name else name


def pwrread(run, style, pmu, options):
    lines = (f"{count:>18,}      {run.spell(code, style, pmu)}\n"
             for code, count in run.counts.items())
    Path("counts.txt").write_text(" Performance counter stats for 'x':\n\n" + "".join(lines))
    subprocess.run(["pwrread", "import", "counts.txt", "-o", "counts.pwr", *options], check=True,
                   capture_output=True)
    report = subprocess.run(["pwrread", "report", "counts.pwr", "--view", "topdown", "--format",
                             "json"], check=True, capture_output=True)
    return {row["metric"]: row["percent"] for row in json.loads(report.stdout)["rows"]}


def cases(model):
    """The folder's table, the PMU, and each kind of machine with the options that it needs."""
    if model.startswith("neoverse-"):
        design = model.split("-")[1]
        folder = next(path for path in (SOURCE / "arm64/arm").glob("neoverse-*")
                      if design in path.name.split("-"))
        midr, slots = ARM[design]
        return load("arm64", folder, None), "armv8_pmuv3_0", [
            ({"midr": midr + patch, "#slots": slots}, ["--cpu-revision", f"r0p{patch}"])
            for patch in (2, 3)]
    folder, _, kind = model.partition("-")
    folder = "amd" * folder.startswith("zen") + folder
    is_hybrid = (FORMULAS / "intel-atom" / f"{folder}-atom.ini").exists()
    pmu = f"cpu_{kind or 'core'}" if is_hybrid else "cpu"
    table = load("x86", folder, pmu)
    has_any = "cpu_clk_unhalted.thread_any" in table
    return table, pmu, [({"#SMT_on": smt, "#core_wide": wide}, []) for smt, wide in
                        ([(0, 1), (1, 1), (1, 0)] if has_any else [(0, 1)])]


def expectations(run, metrics):
    """Where Linux has no metrics for an E-core, a cycle's slots are what the four shares add up to."""
    if "tma_retiring" in metrics or "retiring" in metrics:
        return FIRST_LEVEL + ["smt_contention"] * ("smt_contention" in metrics)
    if "topdown.slots" in run.table:
        run.metrics = load("x86", "lunarlake", "cpu_core")
        return FIRST_LEVEL
    if "midr" in run.machine:
        return ["frontend_stalled_cycles", "backend_stalled_cycles"]
    suffix = ".ALL_P" if "topdown_retiring.all_p" in run.table else ".ALL"
    events = [f"TOPDOWN_{name}{suffix}"
              for name in ("FE_BOUND", "BAD_SPECULATION", "BE_BOUND", "RETIRING")]
    run.metrics = {name: {"MetricExpr": f"{event} / ({' + '.join(events)})", "ScaleUnit": "100%"}
                   for name, event in zip(FIRST_LEVEL, events)}
    return FIRST_LEVEL


def compare(model, run, names, style, pmu, options):
    expected = {name: run.percent(name) for name in names}
    got = pwrread(run, style, pmu, ["--cpu-model", model, *options])
    for name, percent in expected.items():
        if got.get(name) is None or abs(got[name] - percent) > 1e-4 * max(1, abs(percent) / 100):
            sys.exit(f"{model}, by {style}, {run.machine}: {name} is {got.get(name)}, not {percent}")
    return len(expected), got


def check(model):
    table, pmu, machines = cases(model)
    total = 0
    for machine, options in machines:
        for style in "name", "terms", "code":
            run = Run(table, table, f"{model} {style} {machine}", machine)
            count, got = compare(model, run, expectations(run, table), style, pmu, options)
            total += count
        # Then all the metrics that have Linux's names.
        deeper = [name for name in got if f"tma_{name}" in table]
        if deeper:
            run = Run(table, table, f"{model} {machine}", machine)
            total += compare(model, run, deeper, "name", pmu, options)[0]
    return total


def main():
    models = sorted(path.stem for path in FORMULAS.glob("*/*.ini"))
    assert len(models) > 30
    print(f"{sum(map(check, models))} figures of {len(models)} models agree")


main()
