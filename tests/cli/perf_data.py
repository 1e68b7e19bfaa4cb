#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: perf_data.py SCENARIO [big-endian] [32-bit] [pipe] [zstd] [zstd-aligned] [WORD...] >FILE

Writes a perf.data file that perf cannot be made to record here. The words vary a scenario.
"""
import struct
import subprocess
import sys

WORDS = set(sys.argv[2:])
ORDER = '>' if 'big-endian' in WORDS else '<'
LONG = 'I' if '32-bit' in WORDS else 'Q'
KERNEL = 0xc1000000 if LONG == 'I' else 0xffffffff81000000
START = 100 * 10**9

IP, TID, TIME, READ, CHAIN, CPU, PERIOD, RAW, BRANCHES, REGISTERS, STACK, IDENTIFIER = (
    1 << bit for bit in (0, 1, 2, 4, 5, 7, 8, 10, 11, 12, 13, 16))
USUAL = IDENTIFIER | IP | TID | TIME | CPU | PERIOD | CHAIN
IN_KERNEL, IN_USER, IN_GUEST = 1, 2, 4
KERNEL_MARK, USER_MARK = 2**64 - 128, 2**64 - 512


def pack(form, *values):
    return struct.pack(ORDER + form.replace('L', LONG), *values)


def padded(text, unit=8):
    return text.encode() + bytes(unit - len(text) % unit)


def sized(data, form='I'):
    return pack(form, len(data)) + data


def record(kind, body, misc=0):
    return pack('IHH', kind, misc, 8 + len(body)) + body


class Recording:
    def __init__(self):
        self.events = []
        self.records = []
        self.features = {3: sized(padded('board', 64)), 4: sized(padded('6.1.0-board', 64)),
                         6: sized(padded('ppc64' if ORDER == '>' else 'x86_64', 64)),
                         7: pack('II', 2, 2)}

    def event(self, name, kind=0, config=0, period=1000, fields=USUAL, read=0, branches=0,
              registers=0, flags=()):
        """Returns its id."""
        bits = sum(1 << (63 - bit if ORDER == '>' else bit) for bit in (18, *flags))
        attr = pack('IIQQQQQ24xQQ24x', kind, 112, config, period, fields, read, bits, branches, registers)
        self.events.append((name, attr))
        return len(self.events)

    def other(self, kind, body, us=None, cpu=0, misc=0, event=1):
        """One of the kernel's records. Without a time, it is one that perf made up."""
        trailer = pack('IIQIIQ', 0, 0, 0 if us is None else START + us * 1000, cpu, 0, event)
        self.records.append(record(kind, body + trailer, misc))

    def comm(self, pid, tid, name, us=None, is_exec=False):
        self.other(3, pack('II', pid, tid) + padded(name), us, misc=is_exec << 13)

    def fork(self, pid, parent, tid, us):
        self.other(7, pack('IIIIQ', pid, parent, tid, parent, START + us * 1000), us)

    def map(self, pid, start, path, us=None, offset=0, mode=IN_USER):
        self.other(1, pack('IIQQQ', pid, pid, start, 0x100000, offset) + padded(path), us, misc=mode)

    def map_kernel(self):
        if 'kernel-id' in WORDS:
            # An ID of 16 bytes, as old versions pad it.
            self.features[2] = record(0, pack('i', -1) + bytes(range(1, 17)) + bytes(8) +
                                      padded('[kernel.kallsyms]'), IN_KERNEL)
        self.map(2**32 - 1, KERNEL, '[kernel.kallsyms]_text', offset=KERNEL, mode=IN_KERNEL)
        self.map(2**32 - 1, KERNEL + 0x200000, '/lib/modules/6/snd-pcm.ko.xz', mode=IN_KERNEL)

    def sample(self, event, us, tid, ip, period=1000, cpu=0, pid=None, chain=(), mode=None,
               counts=b'', rest=b''):
        body = pack('QQIIQII', event, ip, pid or tid, tid, START + us * 1000, cpu, 0)
        body += b'' if period is None else pack('Q', period)
        body += counts + pack(f'Q{len(chain)}Q', len(chain), *chain) + rest
        self.records.append(record(9, body, mode or (IN_KERNEL if ip >= KERNEL else IN_USER)))

    def data(self):
        data = b''.join(self.records)
        if not WORDS & {'zstd', 'zstd-aligned'}:
            return data
        self.features[27] = pack('5I', 0, 1, 1, 1, 1 << 20)
        stream = subprocess.run(['zstd', '-c'], input=data, capture_output=True, check=True).stdout
        pieces = [stream[at:at + 100] for at in range(0, len(stream), 100)]
        if 'zstd' in WORDS:
            return b''.join(record(81, piece) for piece in pieces)
        return b''.join(record(83, sized(piece, 'Q') + bytes(-len(piece) % 8)) for piece in pieces)

    def write(self):
        data = self.data()
        magic = pack('Q', int.from_bytes(b'PERFILE2', 'little'))
        if 129 not in self.features:
            self.features[12] = pack('II', len(self.events), 112) + b''.join(
                attr + pack('I', 1) + sized(padded(name, 64)) + pack('Q', number)
                for number, (name, attr) in enumerate(self.events, 1))
        if 'pipe' in WORDS:
            return magic + pack('Q', 16) + self.pipe_head() + data
        count = len(self.events)
        ids = pack(f'{count}Q', *range(1, count + 1))
        attrs = b''.join(attr + pack('QQ', 104 + 8 * i, 8) for i, (_, attr) in enumerate(self.events))
        data_at = 104 + len(ids) + len(attrs)
        at = data_at + len(data) + 16 * len(self.features)
        table = bodies = b''
        for _, body in sorted(self.features.items()):
            table += pack('QQ', at + len(bodies), len(body))
            bodies += body
        bits, width = sum(1 << bit for bit in self.features), 8 * len(pack('L', 0))
        bitmap = b''.join(pack('L', bits >> low & 2**width - 1) for low in range(0, 256, width))
        head = magic + pack('8Q', 104, 128, 104 + len(ids), len(attrs), data_at, len(data), 0, 0)
        return head + bitmap + ids + attrs + data + table + bodies

    def pipe_head(self):
        head = b''.join(record(64, attr + pack('Q', number))
                        for number, (_, attr) in enumerate(self.events, 1))
        for feature, body in sorted(self.features.items()):
            body += bytes(-len(body) % 8)
            head += record(80, pack('Q', feature) + body) if feature > 1 else (
                record(66, pack('II', len(body), 0)) + body)
        return head


def samples(out):
    """Each CPU's buffer comes whole, so the second's early samples follow the first's late ones."""
    cycles, instructions = out.event('cycles:pp'), out.event('instructions:pp', config=1)
    out.map_kernel()
    out.comm(10, 10, 'shell')
    out.map(10, 0x400000, '/bin/shell')
    out.comm(11, 11, 'tool', 50, is_exec=True)
    out.map(11, 0x400000, '/bin/tool', 51)
    out.sample(cycles, 60, 11, 0x401000, 3000)
    out.sample(instructions, 70, 11, 0x401000, 1500)
    out.sample(cycles, 80, 11, KERNEL + 0x1010, 500,
               chain=(KERNEL_MARK, KERNEL + 0x1010, KERNEL + 0x2010, USER_MARK, 0x401000))
    out.sample(cycles, 90, 0, KERNEL + 0x200010, 200)
    out.sample(cycles, 100, 10, 0x7000, 100, mode=IN_GUEST)
    out.fork(11, 10, 11, 10)
    out.sample(cycles, 20, 11, 0x402000, 700, cpu=1)


def losses(out):
    cycles = out.event('cycles', read=16)
    out.sample(cycles, 10, 10, 0x401000)
    out.other(2, pack('QQ', cycles, 5), 20)
    out.other(13, pack('Q', 2), 30)
    out.other(5, pack('QQQ', START + 35000, cycles, cycles), 35)
    out.sample(cycles, 40, 10, 0x401000)
    out.other(13, pack('Q', 6))


def group(out):
    cycles = out.event('cycles', fields=USUAL | READ, read=12)
    instructions = out.event('instructions', config=1, period=0, fields=USUAL | READ, read=12)
    out.map(10, 0x400000, '/bin/tool')
    for us, ip, counts in (10, 0x401000, (1000, 500)), (20, 0x402000, (2100, 4900)):
        out.sample(cycles, us, 10, ip, counts=pack('5Q', 2, counts[0], cycles, counts[1], instructions))


def crowd(out):
    """The threads inherit one counter, and each has a count of its own."""
    cycles = out.event('cycles', fields=USUAL | READ, read=4, flags=[1])
    for tid in range(1, 100001):
        out.sample(cycles, tid, tid, 0x401000, pid=1, counts=pack('2Q', 7, cycles))


def no_periods(out):
    cycles = out.event('cycles', fields=USUAL & ~PERIOD, flags=[10])
    for us in 10, 20:
        out.sample(cycles, us, 10, 0x401000, None)


def extras(out):
    """A stack from branch records, and much that is of no use."""
    cycles = out.event('cycles', fields=USUAL | BRANCHES, branches=1 << 11 | 1 << 17)
    others = [out.event(f'r{config}', 4, config) for config in range(1, 9)]
    out.map(10, 0x400000, '/bin/tool')
    out.records.append(record(71, pack('QQQ4I', 64, 0, 0, 0, 0, 0, 0)) + b'\xff' * 64)
    out.records.append(record(999, bytes(8)))
    if 'only-aux' in WORDS:
        return
    out.sample(cycles, 10, 10, 0x401000, rest=pack('8Q', 2, 7, 0x402000, 0x401000, 0, 0x403000, 0x402000, 0))
    out.sample(cycles, 20, 10, 0x401000, rest=pack('2Q', 500, 7))
    out.sample(77, 30, 10, 0x401000)
    for event in others:
        out.sample(event, 40, 10, 0x404000)


def copies(out):
    """Compiled code keeps frame records, so this stack unwinds without a binary."""
    cycles = out.event('cycles', fields=USUAL | REGISTERS | STACK, registers=7 << 6)
    out.map(10, 0x400000, '//anon')
    stack = pack('6Q', 1, 0x7020, 0x402000, 2, 0, 0x403000)
    out.sample(cycles, 10, 10, 0x401000,
               rest=pack('4Q', 2, 0x7008, 0x7000, 0x401000) + sized(stack, 'Q') + pack('Q', len(stack)))


def bomb(out):
    out.event('cycles')
    out.records.append(record(68, bytes(65000)) * 1100)


def simpleperf(out):
    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)

    def field(tag, value):
        if isinstance(value, int):
            return number(tag << 3) + number(value)
        return number(tag << 3 | 2) + number(len(value)) + value

    clock = out.event('', 1, 0)
    out.features[129] = b'event_type_info\0cpu-clock:u,1,0\0system_wide_collection\0false\0'
    path, name = b'/system/lib64/libgame.so', b'_ZN4game4drawEv'
    if 'encoded' in WORDS:
        out.features[132] = sized(field(1, path) + field(2, 2) + field(3, 0x5000) + field(
            4, field(1, 0x5100) + field(2, 0x40) + field(3, name)) + field(6, field(1, 0x4000)))
    else:
        out.features[128] = sized(path + b'\0' + pack('IQIQI', 2, 0x5000, 1, 0x5100, 0x40) + name +
                                  b'\0' + pack('Q', 0x4000))
    kallsyms = record(32769, sized(f'{KERNEL:x} T _text\n{KERNEL + 16:x} T vfs_read\n'
                                   f'{KERNEL + 64:x} T _etext\n'.encode()))
    out.records += [record(32772, kallsyms[:40]), record(32772, kallsyms[40:]), record(32773, b'')]
    out.map_kernel()
    out.comm(10, 10, 'com.example.thegame')
    out.map(10, 0x400000, path.decode(), offset=0x4000)
    for us, ip in (10, 0x400110), (20, 0x400120), (30, 0x400200), (40, KERNEL + 20):
        out.sample(clock, us, 10, ip)


FORMATS = {
    'cpu_idle': 'I state, I cpu_id',
    'sched_switch': '16s prev_comm, I prev_pid, L prev_state, 16s next_comm, I next_pid',
    'sched_waking': '16s comm, I pid',
    'irq_handler_entry': 'I irq, I name',
    'hrtimer_start': 'L hrtimer, L function, Q expires',
    'hrtimer_expire_entry': 'L hrtimer, Q now, L function',
    'hrtimer_expire_exit': 'L hrtimer',
    'kmalloc': 'L ptr',
}


def describe(number, name):
    text, offset = f'name: {name}\nID: {number}\nformat:\n', 0
    for index, field in enumerate(('H common_type, B common_flags, B common_preempt_count, '
                                   'I common_pid, ' + FORMATS[name]).split(', ')):
        form, word = field.split()
        size = struct.calcsize(ORDER + form.replace('L', LONG))
        kind = '__data_loc char[]' if word == 'name' else 'char' if form == '16s' else 'long'
        if form == '16s' or (word == 'cpu_id' and 'wrong-type' in WORDS):
            word += f'[{size}]'
        text += f'\tfield:{kind} {word};\toffset:{offset};\tsize:{size};\tsigned:0;\n' + '\n' * (index == 3)
        offset += size
    return sized((text + '\nprint fmt: ""\n').encode(), 'Q')


def trace(out):
    """poller sleeps three times on CPU 1, and a disk then wakes CPU 0."""
    ids = {name: out.event('all:' + name, 2, number, 10 if 'sampled' in WORDS else 1, USUAL | RAW,
                           flags=[12] if 'of-command' in WORDS else [])
           for number, name in enumerate(FORMATS, 1)}
    kallsyms = ''.join(f'{KERNEL + 0x1000 * page:x} T {name}\n' for page, name in enumerate(
        ('_text', 'hrtimer_wakeup', 'sys_nanosleep', 'hrtimer_start', '_etext')))
    out.features[1] = (b'\x17\x08\x44tracing0.5\0' + pack('BBI', ORDER == '>', len(pack('L', 0)), 4096) +
                       b'header_page\0' + pack('Q', 0) + b'header_event\0' + pack('QII', 0, 0, 1) +
                       b'all\0' + pack('I', len(ids)) + b''.join(describe(ids[name], name) for name in ids) +
                       sized(kallsyms.encode() * ('kallsyms' in WORDS)) + pack('I', 0))

    def add(name, us, tid, *values, cpu=1, flags=0, chain=(), text=b''):
        form = ''.join(field.split()[0] for field in FORMATS[name].split(', '))
        raw = pack('HBBI' + form, ids[name], flags, 0, tid, *values) + text
        out.sample(ids[name], us, tid, KERNEL + 0x3010, 1, cpu, chain=chain,
                   rest=sized(raw + bytes((4 - len(raw)) % 8)))

    out.map_kernel()
    out.comm(7, 7, 'poller')
    out.map(7, 0x400000, '/bin/poller')
    chain = KERNEL_MARK, KERNEL + 0x3010, KERNEL + 0x2010, USER_MARK, 0x401000, 0x12345678
    for us in 0, 1000, 2000:
        add('hrtimer_start', us, 7, 0xc0ffee00, KERNEL + 0x1000, START + (us + 900) * 1000, chain=chain)
        add('sched_switch', us + 5, 7, b'poller', 7, 1, b'swapper/1', 0)
        add('cpu_idle', us + 10, 0, 2, 1)
        if us == 1000 and 'lossy' in WORDS:
            out.other(2, pack('QQ', 1, 5), us + 990, cpu=1)
            continue
        add('cpu_idle', us + 910, 0, 2**32 - 1, 1)
        add('hrtimer_expire_entry', us + 911, 0, 0xc0ffee00, START + (us + 910) * 1000, KERNEL + 0x1000, flags=8)
        add('sched_waking', us + 912, 0, b'poller', 7, flags=8)
        add('hrtimer_expire_exit', us + 913, 0, 0xc0ffee00, flags=8)
        add('sched_switch', us + 920, 0, b'swapper/1', 0, 0, b'poller', 7)
    add('kmalloc', 1, 0, 0, cpu=0)
    add('cpu_idle', 100, 0, 1, 0, cpu=0)
    add('cpu_idle', 600, 0, 2**32 - 1, 0, cpu=0)
    add('irq_handler_entry', 601, 0, 9, 5 << 16 | 16, cpu=0, flags=8, text=b'disk\0')


recording = Recording()
SCENARIOS = samples, losses, group, crowd, no_periods, extras, copies, bomb, simpleperf, trace
{scenario.__name__: scenario for scenario in SCENARIOS}[sys.argv[1]](recording)
sys.stdout.buffer.write(recording.write())
