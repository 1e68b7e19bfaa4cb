#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: lengthen.py FILE >LONG

Writes a little-endian perf.data, or a version 6 trace.dat of one CPU, with its events ten times over.
"""
import struct
import sys

TIMES = 10
SHIFT_NS = 1000 * 10**9
PAGE_BYTES = 4096
SAMPLE = 9
BEFORE_TIME = 1 << 16 | 1 << 0 | 1 << 1  # of a sample's fields: its id, address and thread


def word(data, at):
    return struct.unpack_from('<Q', data, at)[0]


def add(data, at, amount):
    struct.pack_into('<Q', data, at, word(data, at) + amount)


def write_again(out, events, stamps):
    for _ in range(TIMES - 1):
        for at in stamps:
            add(events, at, SHIFT_NS)
        out.write(events)


def lengthen_trace_dat(data, out):
    table = data.index(b'flyrecord\0') + len(b'flyrecord\0')
    start, size = word(data, table), word(data, table + 8)
    add(data, table + 8, (TIMES - 1) * size)
    out.write(data[:start + size])
    write_again(out, data[start:start + size], range(0, size, PAGE_BYTES))


def lengthen_perf_data(data, out):
    time_at = 8 + 8 * bin(word(data, word(data, 24) + 24) & BEFORE_TIME).count('1')
    at, end = word(data, 40), word(data, 40) + word(data, 48)
    samples, stamps = bytearray(), []
    while at < end:
        kind, _, size = struct.unpack_from('<IHH', data, at)
        if kind == SAMPLE:
            stamps.append(len(samples) + time_at)
            samples += data[at:at + size]
        at += size
    for feature in range(bin(word(data, 72)).count('1')):
        add(data, end + 16 * feature, (TIMES - 1) * len(samples))
    add(data, 48, (TIMES - 1) * len(samples))
    out.write(data[:end])
    write_again(out, samples, stamps)
    out.write(data[end:])


with open(sys.argv[1], 'rb') as file:
    contents = bytearray(file.read())
(lengthen_perf_data if contents.startswith(b'PERFILE2') else lengthen_trace_dat)(contents, sys.stdout.buffer)
