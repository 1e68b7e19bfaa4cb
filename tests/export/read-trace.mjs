// SPDX-License-Identifier: GPL-2.0
// Usage: node read-trace.mjs FILE
// Prints "PROCESS / THREAD: N x NAME, TOTAL us" for what Chrome DevTools would draw of a trace.
import '@paulirish/trace_engine/analyze-trace.mjs'; // supplies DOMRect
import * as Trace from '@paulirish/trace_engine';
import fs from 'node:fs';

const model = Trace.TraceModel.Model.createWithAllHandlers();
await model.parse(JSON.parse(fs.readFileSync(process.argv[2], 'utf8')).traceEvents);
const { Meta, Renderer } = model.parsedTrace().data;

for (const [pid, { threads }] of Renderer.processes) {
	for (const thread of threads.values()) {
		const totals = new Map();

		for (const { name, dur } of thread.entries) {
			const [count, us] = totals.get(name) ?? [0, 0];

			totals.set(name, [count + 1, us + (dur ?? 0)]);
		}
		for (const [name, [count, us]] of totals)
			console.log(`${Meta.processNames.get(pid)?.args.name} / ${thread.name}: ` +
				    `${count} x ${name}, ${us} us`);
	}
}
