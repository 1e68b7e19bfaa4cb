#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: trace_dat.py [v7] [zstd|zlib] [big-endian] [32-bit] [WORD...] >FILE

Writes a trace.dat that trace-cmd cannot be made to record here. From 100 s on, CPUs 0, 1 and 3 each
sleep for 6 ms of every 10, thirty times, and a timer wakes them. CPU 2 has no events. The words
vary that. With cut=CPU:BYTES, the file ends so far into that CPU's data in the last instance.
"""
import struct
import subprocess
import sys
import zlib

WORDS = dict(word.partition('=')[::2] for word in sys.argv[1:])
ORDER = '>' if 'big-endian' in WORDS else '<'
LONG = 4 if '32-bit' in WORDS else 8
KERNEL = 0xc1000000 if LONG == 4 else 0xffffffff81000000
COMPRESSION = next((name for name in ('zstd', 'zlib') if name in WORDS), None)
IS_V7 = 'v7' in WORDS or COMPRESSION
PAGE = int(WORDS.get('page', 4096))
SLEEPS = int(WORDS.get('sleeps', 30))
START, MS = 100 * 10**9, 10**6
CLOCK = WORDS.get('clock', 'local')
NR_CPUS = 4
DESCRIPTIONS = 15
PADDING, EXTEND, STAMP = 29, 30, 31
DATE, STATISTICS, BUFFER, TRACE_CLOCK, OFFSET, CPU_COUNT, TIME_SHIFT, TSC2NSEC, FIRST_PART = (
    1, 2, 3, 4, 7, 8, 12, 14, 16)

# For each type: its name, its fields with their struct codes, and its print format.
IDLE, EXPIRE, DONE, PRINT, VENDOR, LETTERED = range(1, 7)
EVENTS = {
    IDLE: ('cpu_idle', [('u32 state', 'I'), ('u32 cpu_id', 'I')], '"state=%u", REC->state'),
    EXPIRE: ('hrtimer_expire_entry',
             [('s64 now', 'Q'), ('void * hrtimer', 'L'), ('void * function', 'L')],
             '"function=%ps", REC->function'),
    DONE: ('hrtimer_expire_exit', [('void * hrtimer', 'L')], '"hrtimer=%p", REC->hrtimer'),
    PRINT: ('print', [('unsigned long ip', 'L'), ('char buf[]', '0s')], '"%s", REC->buf'),
    VENDOR: ('gpu_mark', [('const char * name', 'L'), ('int pid', 'I')],
             '"B|%d|%s", REC->pid, REC->name'),
    LETTERED: ('dpu_mark', [('const char * name', 'L'), ('int pid', 'I'), ('char type', 'B')],
               '"%c|%d|%s", REC->type, REC->pid, REC->name'),
}
# Those of modules are out of order, as in a real list.
SYMBOLS = [(0, 'T _text'), (0x100, 't watchdog_fn'), (0x200, 'T _etext'),
           (0x9100, 't fan_exit\t[fan]'), (0x9000, 't fan_poll\t[fan]'), (0x9000, 't $x\t[fan]')]
CALLBACKS = {0: KERNEL + 0x100, 1: KERNEL + 0x9000, 3: KERNEL + 0x100}


def pack(form, *values):
    return struct.pack(ORDER + form.replace('L', 'I' if LONG == 4 else 'Q'), *values)


def sized(text, form='Q'):
    return pack(form, len(text)) + text.encode()


def padded(data, unit):
    return data + bytes(-len(data) % unit)


def format_of(kind):
    name, fields, printed = EVENTS[kind]
    common = [('unsigned short common_type', 'H'), ('unsigned char common_flags', 'B'),
              ('unsigned char common_preempt_count', 'B'), ('int common_pid', 'I')]
    text, offset = f'name: {name}\nID: {kind}\nformat:\n', 0
    for group in common, fields:
        for field, code in group:
            size = struct.calcsize(ORDER + code) if code != 'L' else LONG
            text += f'\tfield:{field};\toffset:{offset};\tsize:{size};\tsigned:0;\n'
            offset += size
        text += '\n'
    return sized(text + f'print fmt: {printed}\n')


def parts():
    page = (f'\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n'
            f'\tfield: local_t commit;\toffset:8;\tsize:{LONG};\tsigned:1;\n'
            f'\tfield: char data;\toffset:{8 + LONG};\tsize:{PAGE - 8 - LONG};\tsigned:0;\n')
    others = [format_of(kind) for kind in EVENTS if kind != PRINT]
    return [b'header_page\0' + sized(page) + b'header_event\0' + sized('# none\n'),
            pack('I', 1) + format_of(PRINT),
            pack('I', 1) + b'all\0' + pack('I', len(others)) + b''.join(others),
            sized(''.join(f'{KERNEL + at:x} {rest}\n' for at, rest in SYMBOLS), 'I'),
            sized(f'{KERNEL + 0x300:#x} : "render"\n', 'I'),
            sized('7 painter\n')]


def event(kind, *values, tid=0, tail=b''):
    form = ''.join(code for _, code in EVENTS[kind][1])
    return padded(pack('HBBI' + form, kind, 0, 0, tid, *values) + tail, 4)


def events_of(cpu):
    """Yields each with its time."""
    for sleep in range(SLEEPS if cpu in CALLBACKS else 0):
        now = START + sleep * 10 * MS
        yield now, event(IDLE, 1, cpu)
        yield now + 6 * MS, event(IDLE, 2**32 - 1, cpu)
        yield now + 6 * MS + 1000, event(EXPIRE, now, KERNEL + 0x5000 + cpu * 64, CALLBACKS[cpu])
        yield now + 6 * MS + 2000, event(DONE, KERNEL + 0x5000 + cpu * 64)
    if 'markers' in WORDS and cpu == 0:
        now = START + 1000 * MS
        yield now, event(PRINT, 0, b'', tid=7, tail=b'B|7|' + b'long' * 40 + b'\n\0')
        yield now + MS, event(VENDOR, KERNEL + 0x300, 7, tid=7)
        yield now + 3 * MS, event(PRINT, 0, b'', tid=7, tail=b'E\n\0')
        yield now + 4 * MS, event(PRINT, 0, b'', tid=7, tail=b'E\n\0')
        yield now + 5 * MS, event(LETTERED, KERNEL + 0x300, 7, ord('B'), tid=7)
        yield now + 6 * MS, event(LETTERED, KERNEL + 0x300, 7, ord('E'), tid=7)


def entry(kind, delta):
    return pack('I', kind << 27 | delta if ORDER == '>' else delta << 5 | kind)


def entries_of(data, now, delta):
    before = b''
    if 'discarded' in WORDS and 0 < delta < 2**27:
        before, delta = entry(PADDING, 1) + pack('I', 12) + b'\xff' * 8, delta - 1
    if 'stamps' in WORDS and delta:
        before, delta = before + entry(STAMP, now % 2**27) + pack('I', now >> 27), 0
    if delta >= 2**27:
        before, delta = entry(EXTEND, delta % 2**27) + pack('I', delta >> 27), 0
    if len(data) > 112:
        return before + entry(0, delta) + pack('I', len(data) + 4) + data
    return before + entry(len(data) // 4, delta) + data


def pages_of(cpu):
    """A page has the 40 events of ten sleeps."""
    events, pages = list(events_of(cpu)), []
    for first in range(0, len(events), 40):
        start = last = events[first][0]
        body = b''
        for now, data in events[first:first + 40]:
            body += entries_of(data, now, now - last)
            last = now
        commit = len(body)
        if cpu == 1 and first == 40:
            if 'lossy' in WORDS:
                commit, body = commit | 3 << 30, body + pack('L', 77)
            if 'overfull' in WORDS:
                commit = PAGE
            if 'endless' in WORDS:
                body = entry(PADDING, 1) + pack('i', -4) + body[8:]
        pages.append(padded(pack('QL', start, commit) + body, PAGE))
    return pages


def compressed(data):
    if COMPRESSION == 'zlib':
        small = zlib.compress(data)
    else:
        small = subprocess.run(['zstd', '-c', f'--stream-size={len(data)}'], input=data,
                               stdout=subprocess.PIPE, check=True).stdout
    return pack('II', len(small), len(data)) + small


def option(number, data):
    return pack('HI', number, len(data)) + data


def instances():
    return ['', 'copies'] if 'instance' in WORDS else ['']


def options():
    found = option(TRACE_CLOCK, b'')
    for name in instances() if 'no-statistics' not in WORDS else []:
        if name:
            found += option(STATISTICS, f'\nBuffer: {name}\n\n\0'.encode())
        for cpu in range(NR_CPUS):
            count = len(list(events_of(cpu))) + (WORDS.get('miscount') == str(cpu))
            found += option(STATISTICS, f'CPU: {cpu}\noverrun: 0\nread events: {count}\n\0'.encode())
    if 'date' in WORDS:
        found += option(DATE, b'0xf4240\0') + option(OFFSET, WORDS.get('offset', '-500').encode() + b'\0')
    if 'cycles' in WORDS:
        found += option(TSC2NSEC, pack('IIQ', 512, 10, 0))
    if 'guest' in WORDS:
        # The host's clock gains 1% in the first second, and then keeps step.
        samples = pack('I9Q', 3, START, START + 1000 * MS, START + 2000 * MS,
                       5 * MS, 15 * MS, 15 * MS, 1, 1, 1)
        found += option(TIME_SHIFT, pack('QII', 1, 1, NR_CPUS) + samples * NR_CPUS)
    return found


class File(bytearray):
    def __init__(self):
        super().__init__(b'\x17\x08\x44tracing' + (b'7' if IS_V7 else b'6') + b'\0')
        # The size of a long in user space need not be the kernel's.
        self.extend(pack('BBI', ORDER == '>', 4, PAGE))
        self.starts = {}

    def reserve(self, size=8):
        self.extend(bytes(size))
        return len(self) - size

    def fill(self, at, *values):
        self[at:at + 8 * len(values)] = pack(f'{len(values)}Q', *values)

    def add_cpu(self, cpu):
        """Returns the offset and the size."""
        pages = pages_of(cpu)
        self.reserve(-len(self) % PAGE)
        self.starts[cpu] = len(self)
        if COMPRESSION and pages:
            self.extend(pack('I', len(pages)))
        data = b''.join(map(compressed, pages) if COMPRESSION else pages)
        self.extend(data)
        return self.starts[cpu], len(data)

    def add_section(self, number, body, compress=False):
        body = compressed(body) if compress else body
        self.extend(pack('HHIQ', number, compress, 0, len(body)) + body)
        return len(self) - len(body) - 16


def write_version_6(file):
    file += b''.join(parts()) + pack('I', NR_CPUS) + b'options  \0' + options()
    pointers = {}
    for name in instances()[1:]:
        file += option(BUFFER, bytes(8) + name.encode() + b'\0')
        pointers[name] = len(file) - len(name) - 9
    file += pack('H', 0)
    for name in instances():
        if name:
            file.fill(pointers[name], len(file))
        file += b'flyrecord\0'
        table = file.reserve(16 * NR_CPUS)
        file += sized(f'global [{CLOCK}] perf\n')
        for cpu in range(NR_CPUS):
            file.fill(table + 16 * cpu, *file.add_cpu(cpu))


def write_version_7(file):
    file += (COMPRESSION or 'none').encode() + b'\0\0'
    pointer, first = file.reserve(), b''
    for number, part in enumerate(parts(), FIRST_PART):
        first += option(number, pack('Q', file.add_section(number, part, bool(COMPRESSION))))
    first += options() + option(CPU_COUNT, pack('I', NR_CPUS))
    file.fill(pointer, file.add_section(0, first + option(0, bytes(8))))
    for name in instances():
        pointer, section = len(file) - 8, len(file)
        file += pack('HHIQ', BUFFER, bool(COMPRESSION), 0, 0)
        extents = [pack('IQQ', cpu, *file.add_cpu(cpu)) for cpu in CALLBACKS]
        file.fill(section + 8, len(file) - section - 16)
        index = option(BUFFER, pack('Q', section) + f'{name}\0{CLOCK}\0'.encode() +
                       pack('II', PAGE, len(extents)) + b''.join(extents))
        file.fill(pointer, file.add_section(0, index + option(0, bytes(8))))
    file.add_section(DESCRIPTIONS, b'headers\0options\0')


def main():
    file = File()
    (write_version_7 if IS_V7 else write_version_6)(file)
    if 'cut' in WORDS:
        cpu, size = map(int, WORDS['cut'].split(':'))
        del file[file.starts[cpu] + size:]
    sys.stdout.buffer.write(file)


main()
