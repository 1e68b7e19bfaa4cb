# SPDX-License-Identifier: GPL-2.0
"""The events, terms and metrics of a model, for each kind of core."""

import configparser
import re
from pathlib import Path

from translate import Lacking, replace_names, translate

HERE = Path(__file__).resolve().parent
SHIPPED = HERE.parents[1] / "user/model/formulas"


def read_ini(path):
    parser = configparser.ConfigParser(interpolation=None, delimiters="=")
    parser.optionxform = str
    parser.read_string(path.read_text())
    return parser


WORDS = read_ini(HERE / "words.ini")
ICELAKE = read_ini(SHIPPED / "intel-core/icelake.ini")
METRICS = {title.split()[1]: WORDS[title] for title in WORDS if title.startswith("metric ")}
SHORT_NAMES = {name.lower(): short for short, names in WORDS["events"].items()
               for name in names.split()}
# The end of a model's name, its `pmu` line, and the end of its title. With its E-cores disabled, a
# hybrid CPU has the usual PMU.
PMU_NAMES = {
    "cpu": ("", "", ""),
    "cpu_core": ("", "cpu_core cpu", ", P-cores"),
    "cpu_atom": ("-atom", "cpu_atom", ", E-cores"),
    "cpu_lowpower": ("-lowpower", "cpu_lowpower", ", low-power E-cores"),
}


def raw_code(terms):
    return "cpu/" + ",".join(f"{term}={value:#x}" for term, value in terms.items()) + "/"


class Model:
    kind = vendor = None
    clocks = "clocks"

    def __init__(self, name, core):
        self.name, self.core = name, core
        self.lender = None
        self.events, self.terms, self.notes, self.metrics, self.together = {}, {}, {}, {}, []

    def title(self):
        titles = WORDS["titles"]
        return (titles.get(self.name) or titles.get(self.core.folder, self.name)) + \
            PMU_NAMES[self.core.pmu][2]

    def remark(self):
        return f"Linux has no metrics for this core, so they follow {self.lender.name}." \
            if self.lender else ""

    def source_of(self, metric):
        names = METRICS[metric].get("from", f"{metric} tma_{metric}").split()
        return next((self.core.metrics[name] for name in names if name in self.core.metrics), None)

    def spellings(self, name):
        """Of an event, with its codes last."""
        name, *changes = name.split(",")
        if not self.core.has(name):
            raise Lacking(name)
        terms = self.core.terms(name)
        if not changes:
            twins = [entry["EventName"] for twin, entry in self.core.events.items()
                     if twin != name.lower() and "MSRIndex" not in entry
                     and entry.get("EventCode") == self.core.events[name.lower()].get("EventCode")
                     and self.core.terms(twin) == terms]
            return [self.core.events[name.lower()]["EventName"], *twins, raw_code(terms)]
        terms.update((term, int(value, 0)) for term, value in (c.split("=") for c in changes))
        return [f"cpu/{name},{','.join(changes)}/", raw_code(terms)]

    def short_name(self, name):
        return SHORT_NAMES.get(name.lower()) or re.sub(r"[^\w.]", "_", name)

    def event(self, name):
        short = self.short_name(name)
        self.events.setdefault(short, self.spellings(name))
        return short

    def inlined(self, expression, kept=()):
        """With the metrics that it uses written out, but for those that are kept."""

        def inline(name):
            entry = self.core.metrics.get(name.lower())
            if not entry or name in kept:
                return re.sub(r"[-,=]", r"\\\g<0>", name)
            return f"({self.inlined(entry['MetricExpr'], kept)})"

        return replace_names(expression, inline)

    def signature(self):
        """Equal for two models if one may extend the other."""

        def code(name):
            try:
                return self.spellings(name)[-1] if name[0] != "#" else name
            except Lacking:
                return "lacking"

        sources = filter(None, map(self.source_of, METRICS))
        return self.kind, bool(self.lender), *(
            (replace_names(self.inlined(entry["MetricExpr"]), code), self.threshold(entry))
            for entry in sources)

    def threshold(self, entry):
        own = re.match(rf"{entry['MetricName']} > ([\d.]+)", entry.get("MetricThreshold", ""))
        return own and f"{100 * float(own[1]):g}"

    def shorten(self, text):
        width = re.fullmatch(rf"(\d+) \* {self.clocks}|{self.clocks} \* (\d+)", text)
        if not width:
            return None
        slots = f"{width[1] or width[2]} * {self.clocks}"
        if self.terms.setdefault("slots", slots) != slots:
            raise SystemExit(f"{self.name} has two widths: {slots} and {self.terms['slots']}")
        return "slots"

    def constant(self, name):
        raise SystemExit(f"{self.name} uses {name}, which derive.py does not know")

    def formula(self, entry):
        ours = {self.source_of(name)["MetricName"]: name for name in METRICS if self.source_of(name)}

        def rename(name):
            return ours.get(name) or (self.constant(name) if name[0] == "#" else self.event(name))

        return translate(self.inlined(entry["MetricExpr"], ours),
                         not entry["ScaleUnit"].startswith("100%"), rename, self.shorten)

    def add_metric(self, name, formula, threshold=None):
        title = f"metric {name}"
        words = {**(ICELAKE[title] if title in ICELAKE else {}), **METRICS[name]}
        words["description"] = words.get(self.kind, words["description"])
        keys = {"parent": words.get("parent"), "formula": formula,
                "share_of": words.get("share_of", "slots"), "threshold": threshold,
                "contribution": METRICS[name].get("contribution"),
                **{key: words.get(key) for key in ("children", "description", "advice")}}
        self.metrics[name] = {key: " ".join(text.split()) for key, text in keys.items() if text}

    def wants(self, metric):
        return True

    def derive(self):
        for name in filter(self.wants, METRICS):
            entry, events = self.source_of(name), dict(self.events)
            try:
                if entry:
                    self.add_metric(name, self.formula(entry), self.threshold(entry))
            except Lacking as lacking:
                if not self.lender or not METRICS[name].get("parent"):
                    raise SystemExit(f"{self.name}: {name} needs {lacking}") from None
                self.events = events
        self.complete()
        self.drop_orphans()

    def drop_orphans(self):
        """Those that rest on a metric for which a borrowing core has no events."""
        for _ in METRICS:
            for name, keys in list(self.metrics.items()):
                used = re.findall(r"[\w.]+", f"{keys['formula']} {keys.get('parent', '')}")
                if any(word in METRICS and word not in self.metrics for word in used):
                    del self.metrics[name]
        for name, keys in self.metrics.items():
            if not any(other.get("parent") == name for other in self.metrics.values()):
                keys.pop("children", None)

    def complete(self):
        """Adds what is pwrtrace's own."""

    def add_vector_terms(self):
        """Only Intel's P-cores have them."""


class ZenModel(Model):
    kind, vendor = "amd", "AMD"

    def spellings(self, name):
        *names, code = super().spellings(name)
        return [*names, *(["cycles", "cpu-cycles"] if name == "ls_not_halted_cyc" else []), code]


class ArmModel(Model):
    kind, vendor, clocks = "arm", "Arm", "cpu_cycles"

    def spellings(self, name):
        if not self.core.has(name):
            raise Lacking(name)
        generic = ["cycles", "cpu-cycles"] if name.upper() == "CPU_CYCLES" else []
        return [name.upper(), *generic, f"r{self.core.terms(name)['event']:x}"]

    def short_name(self, name):
        return super().short_name(name.upper())

    def signature(self):
        return self.name

    def constant(self, name):
        if name != "#slots" or self.name not in WORDS["slots"]:
            raise SystemExit(f"{self.name} uses {name}: give its value in words.ini")
        return WORDS["slots"][self.name]

    def wants(self, metric):
        return not (metric.endswith("_stalled_cycles") and self.source_of("retiring"))

    def complete(self):
        if "slots" in self.terms:
            self.terms["slots_check"] = "(STALL_SLOT + OP_SPEC) / slots"


class IntelModel(Model):
    vendor = "Intel"

    def spellings(self, name):
        if self.short_name(name) == "clocks":
            other = "CORE" if name.upper().endswith("THREAD") else "THREAD"
            return [name, "cycles", "cpu-cycles", f"{name}_P",
                    *(twin for twin in (f"CPU_CLK_UNHALTED.{other}", f"CPU_CLK_UNHALTED.{other}_P")
                      if self.core.has(twin)), "cpu/event=0x3c/"]
        return super().spellings(name)


class AtomModel(IntelModel):
    kind = "intel-atom"
    # Each share's event, and the kernel's name for it.
    SHARES = {"TOPDOWN_FE_BOUND.ALL": "topdown-fe-bound",
              "TOPDOWN_BAD_SPECULATION.ALL": "topdown-bad-spec",
              "TOPDOWN_BE_BOUND.ALL": "topdown-be-bound",
              "TOPDOWN_RETIRING.ALL": "topdown-retiring"}

    def short_name(self, name):
        return super().short_name(name).removesuffix("_P")

    def spellings(self, name):
        share = name.removesuffix("_P")
        if share not in self.SHARES:
            return super().spellings(name)
        # _P is on a general counter, and its code serves for the fixed one too.
        names = [twin for twin in (f"{share}_P", share) if self.core.has(twin)]
        codes = dict.fromkeys(raw_code(self.core.terms(twin)) for twin in names)
        return [*sorted(names), self.SHARES[share], *codes]

    def signature(self):
        return super().signature(), *(tuple(self.spellings(share)) for share in self.SHARES)

    def remark(self):
        return super().remark() + (" The slots are the sum of the four shares." * bool(self.lender))

    def complete(self):
        total = " + ".join(map(self.event, self.SHARES))
        wasted = self.metrics["bad_speculation"]
        if self.lender:
            del self.events["clocks"]
            self.terms["slots"] = total
            self.notes["slots"] = ("Linux has no formulas for this core. These are pwrtrace's own: "
                                   "they take the sum of the first level's events as the slots.")
            return
        if "TOPDOWN_BAD_SPECULATION" in wasted["formula"]:
            wasted["formula"] = (f"if(has(TOPDOWN_BAD_SPECULATION.ALL), {wasted['formula']}, "
                                 "1 - frontend_bound - backend_bound - retiring)")
        self.terms["slots"] = (f"if(has(clocks) or not has(TOPDOWN_BAD_SPECULATION.ALL), "
                               f"{self.terms['slots']}, {total})")


class CoreModel(IntelModel):
    kind = "intel-core"
    # The fields of the register PERF_METRICS, which arch/x86/events/intel/core.c names and numbers
    # from umask 0x80 on. With each, Intel's name for it, and the events that can stand in for it.
    FIELDS = {
        "topdown-retiring": ("RETIRING", "UOPS_RETIRED.SLOTS"),
        "topdown-bad-spec": ("BAD_SPECULATION",),
        "topdown-fe-bound": ("FRONTEND_BOUND", "IDQ_UOPS_NOT_DELIVERED.CORE", "IDQ_BUBBLES.CORE"),
        "topdown-be-bound": ("BACKEND_BOUND", "TOPDOWN.BACKEND_BOUND_SLOTS"),
        "topdown-heavy-ops": ("HEAVY_OPERATIONS", "UOPS_RETIRED.HEAVY"),
        "topdown-br-mispredict": ("BRANCH_MISPREDICTS", "TOPDOWN.BR_MISPREDICT_SLOTS"),
        "topdown-fetch-lat": ("FETCH_LATENCY",),
        "topdown-mem-bound": ("MEMORY_BOUND", "TOPDOWN.MEMORY_BOUND_SLOTS"),
    }
    TOTAL = "td_fe_bound + td_bad_spec + td_retiring + td_be_bound"
    VECTOR_BITS = {"SCALAR_SINGLE": 32, "SCALAR_DOUBLE": 64,
                   **{f"{bits}B_PACKED_{precision}": bits for bits in (128, 256, 512)
                      for precision in ("SINGLE", "DOUBLE")}}

    def short_name(self, name):
        return super().short_name(name.replace("topdown-", "td_"))

    def spellings(self, name):
        if name in self.FIELDS:
            umask = 0x80 + list(self.FIELDS).index(name)
            return [name, f"PERF_METRICS.{self.FIELDS[name][0]}",
                    raw_code({"event": 0, "umask": umask})]
        if name == "TOPDOWN.SLOTS":
            return ["slots", name, "TOPDOWN.SLOTS:perf_metrics", *super().spellings(f"{name}_P"),
                    raw_code(self.core.terms(name))]
        return super().spellings(name)

    def shorten(self, text):
        if text == self.TOTAL:
            return "td_total"
        share = re.fullmatch(r"td_(\w+) / td_total", text)
        return share and f"{share[1]}_share"

    def stand_in(self, field):
        names = [name for name in self.FIELDS[field][1:] if self.core.has(name)]
        return self.event(names[0]) if names else None

    def complete(self):
        fields = [field for field in self.FIELDS if self.short_name(field) in self.events]
        stand_ins = {field: self.stand_in(field) for field in fields}
        self.together = [self.event("TOPDOWN.SLOTS"), *map(self.short_name, fields)]
        self.terms["td_total"] = self.TOTAL
        self.terms["stand_in"] = "not counted(td_retiring) and (%s)" % " or ".join(
            f"has({stand_ins[field]})" for field in fields[:4] if stand_ins[field])
        formulas = " ".join(keys["formula"] for keys in self.metrics.values())
        for field in fields:
            event = self.short_name(field)
            share, term = f"{event} / td_total", f"{event.removeprefix('td_')}_share"
            instead = stand_ins[field] and f"{stand_ins[field]} / slots"
            if field == "topdown-bad-spec":
                instead = "max(0, 1 - fe_bound_share - be_bound_share - retiring_share)"
            if term in formulas:
                self.terms[term] = f"if(stand_in, {instead}, {share})" if instead else share
        self.add_vector_terms()
        self.add_metric("vector_capacity_usage", ICELAKE["metric vector_capacity_usage"]["formula"])

    def add_vector_terms(self):
        bits = {}
        for suffix, width in self.VECTOR_BITS.items():
            # Intel renamed them with Lunar Lake. Nova Lake gives the old names to other events.
            names = [name for name in (f"FP_ARITH_OPS_RETIRED.{suffix}",
                                       f"FP_ARITH_INST_RETIRED.{suffix}") if self.core.has(name)]
            if names:
                bits[f"FP_ARITH.{suffix}"] = width
                self.events[f"FP_ARITH.{suffix}"] = self.spellings(names[0])
        self.terms["fp_arith_count"] = " + ".join(bits)
        self.terms["fp_arith_bits"] = " + ".join(f"{width} * {name}" for name, width in bits.items())
        self.terms["widest_vector_bits"] = str(max(bits.values()))
