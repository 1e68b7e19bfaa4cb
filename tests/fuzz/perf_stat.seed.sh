#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -euo pipefail

cp tests/cli/perf-stat/*.txt "$1"
cd "$1"
printf '%s\n' '# started on Mon' '1.42,msec,task-clock,1418180,100.00,0.137,CPUs utilized' \
	'47,,cpu/event=0x3c,edge/u,1.04%,1121246,49.98,,' '<not counted>,,cycles:u,0,0.00,,' >separated
printf '%s\n' '1.000000000;S0-C1;2;10;;cycles;/a;5;100,00;;' \
	'2.000000000;S0-C1;2;20;;cycles;/a;5;100,00;;' 'summary;S0-C1;2;30;;cycles;/a;10;100,00;;' >cores
printf '%s\n' '1.000000001 CPU0   1 000      cycles  (50.00%)' \
	'1.000000001 CPU1   2,000      instructions  #  2.00 insn per cycle' \
	'2.000000000 CPU0   7 ns   duration_time' >intervals
printf '%s\n' '1.000000000,CPU8191,18446744073709551615,,cycles,5,0.01,,' \
	'99999999999999999999.000000000,CPU0,18446744073709551615,,cycles,5,100.00,,' \
	'99999999999999999999.000000000,CPU0,1,,instructions,5,100.00,,' >extremes
printf '{"interval" : 1.0, "cpu" : "%d", "counter-value" : "46.000000", "unit" : "", "event" : "%s", "pcnt-running" : 49.98}\n' \
	0 cycles 1 ex_ret_ops >json
printf '%s\n' 'core,cpus,retiring,bad speculation,%  tma_frontend_bound,' 'S0-C0,1,,10.0,20.0,' >table
printf '%s\n' '5,,cpu_core/cycles/,9,100.00,,' ',9,100.00,,,,TopdownL1 (cpu_core)' \
	',,,,,40.0,%  tma_backend_bound,bad' ',9,49.00,,,20.0,%  tma_dram_bound' >group
printf '%s\n' '{"unit" : "retiring"}' '{"metric-value" : "30.0"}' '{"%  tma_retiring" : "30.0"}' >json-table
printf '%s\n' 'Performance counter statistics:' '  3,000  cpu-cycles  # 1.0 GHz  (50%)' \
	'  main  40  41  3  4.500000(ms)  task-clock  # 0.1 cpus used' '2,instructions,1.0,/sec,(100%),' \
	'Total test time: 1.000000 seconds.' >simpleperf
