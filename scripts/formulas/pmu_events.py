# SPDX-License-Identifier: GPL-2.0
"""Reads tools/perf/pmu-events/arch: which CPUs a folder is for, and its events and metrics."""

import csv
import json
import re
from dataclasses import dataclass, field

CORE_PMUS = ("cpu", "cpu_core", "cpu_atom", "cpu_lowpower")
FIELDS = {"UMask": "umask", "CounterMask": "cmask", "EdgeDetect": "edge", "Invert": "inv",
          "AnyThread": "any"}


@dataclass
class Core:
    """One kind of core of one folder. Events and metrics are by their names in lower case."""

    arch: str
    folder: str
    pmu: str
    cpus: list
    events: dict = field(default_factory=dict)
    metrics: dict = field(default_factory=dict)

    def has(self, *events):
        return all(name.lower() in self.events for name in events)

    def terms(self, name):
        """The fields of an event's code. A fixed counter's event is 0."""
        entry = self.events[name.lower()]
        if "MSRIndex" in entry or "," in entry.get("EventCode", ""):
            raise SystemExit(f"{self.folder}: {name} needs a further register")
        terms = {term: int(entry.get(key, "0"), 0) for key, term in FIELDS.items()}
        return {"event": int(entry.get("EventCode", "0"), 0),
                **{term: value for term, value in terms.items() if value}}


def entries(paths):
    for path in sorted(paths):
        content = json.loads(path.read_text())
        yield from content if isinstance(content, list) else []


def read_mapfile(path):
    """Each folder's CPUs. The first line that fits a CPU counts, so later patterns exclude it."""
    lines = [row for row in csv.reader(path.read_text().splitlines())
             if len(row) == 4 and row[3] == "core" and not row[0].startswith("#")]
    folders = {}
    for number, (pattern, _, folder, _) in enumerate(lines):
        family = "-".join(pattern.split("-")[:2]) + "-"
        earlier = [row[0] for row in lines[:number] if row[0].startswith(family)]
        if pattern.endswith("+") and earlier:
            pattern = f"(?!(?:{'|'.join(earlier)})(?:-|$)){pattern}"
        folders.setdefault(folder, []).append(pattern)
    return folders


def name_of(entry):
    return (entry.get("EventName") or entry.get("MetricName") or "").lower()


def read_cores(source, arch, wanted):
    """The cores of the folders whose names match the pattern `wanted`."""
    standard = {name_of(entry): entry for entry in entries((source / arch).glob("*.json"))}
    for folder, cpus in read_mapfile(source / arch / "mapfile.csv").items():
        if not re.fullmatch(wanted, folder):
            continue
        cores = {}
        for entry in entries((source / arch / folder).glob("*.json")):
            if "ArchStdEvent" in entry:
                entry = {**standard[entry["ArchStdEvent"].lower()], **entry}
            pmu = entry.get("Unit", "cpu")
            if pmu in CORE_PMUS and name_of(entry):
                core = cores.setdefault(pmu, Core(arch, folder, pmu, cpus))
                (core.events if "EventName" in entry else core.metrics)[name_of(entry)] = entry
        yield from (cores[pmu] for pmu in CORE_PMUS if pmu in cores and cores[pmu].events)
