# SPDX-License-Identifier: GPL-2.0
"""Runs the Python on standard input, and prints the Perfetto trace that it gives to write().

Times are in microseconds after the boot clock's 1,000th second.
"""
import sys
import zlib

ORIGIN_NS = 1000 * 10**9
EXIT = 2**32 - 1


def ns(us):
    return ORIGIN_NS + round(us * 1000)


def varint(value):
    value &= 2**64 - 1
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, value):
    """A list repeats the field, a dict is a message by field number, and None is no field."""
    if value is None:
        return b""
    if isinstance(value, list):
        return b"".join(field(number, item) for item in value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, dict):
        value = message(value)
    if isinstance(value, str):
        value = value.encode()
    return varint(number << 3 | 2) + varint(len(value)) + value


def message(fields):
    return b"".join(field(number, value) for number, value in fields.items())


def packed(values):
    return b"".join(map(varint, values))


def packet(fields, sequence=1):
    return field(1, {**fields, 10: sequence})


def write(*packets):
    sys.stdout.buffer.write(b"".join(packets))


def deflated(*packets):
    return field(1, {50: zlib.compress(b"".join(packets))})


def zstd(*packets):
    import subprocess

    done = subprocess.run(["zstd", "-c"], input=b"".join(packets), capture_output=True, check=True)
    return field(1, {133: done.stdout})


def event(us, tid, kind, *values):
    """The values are its fields from 1 on."""
    return {1: ns(us), 2: tid, kind: dict(enumerate(values, 1))}


def generic(us, tid, name, **values):
    return event(us, tid, 327, name,
                 [{1: key, 3 if isinstance(value, str) else 5: value}
                  for key, value in values.items()])


def idle(us, state, cpu=0):
    return event(us, 0, 13, state, cpu)


def naps(*starts_us, cpu=0):
    """Sleeps of 1 ms."""
    return [idle(us + later, state, cpu) for us in starts_us for later, state in ((0, 1), (1000, EXIT))]


def switch(us, left, entered):
    """Each thread is (tid, name)."""
    return event(us, left[0], 4, left[1], left[0], 120, 1, entered[1], entered[0], 120)


def marker(us, tid, text):
    return event(us, tid, 3, 0, text + "\n")


def bundle(cpu, events, inner={}, outer={}, sequence=2):
    return packet({1: {1: cpu, 2: events, **inner}, **outer}, sequence)


def interned(texts):
    return [{1: number, 2: text} for number, text in texts.items()]


def symbols(names):
    """The fields of a packet that begins a round of reading."""
    return {12: {26: interned(names)}, 13: 1}


def kernel_stats(phase, overruns):
    return packet({34: {1: phase, 2: [{1: cpu, 3: n} for cpu, n in enumerate(overruns)]}}, 2)


def snapshot(boot_us, others_us):
    return packet({6: {1: [{1: clock, 2: ns(us)} for clock, us in {6: boot_us, **others_us}.items()]}})


IDLE = (0, "swapper")
APP = (7, "app")

exec(sys.stdin.read())
