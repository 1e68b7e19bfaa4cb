// SPDX-License-Identifier: GPL-2.0
// Reads what html/data.c wrote.

/**
 * @typedef {string | number | null} Value
 * @typedef {Record<string, Value | undefined>} Fields A missing one is null.
 * @typedef {[number, number]} Range From and to, in ns.
 *
 * @typedef {object} Column See report/table.h.
 * @property {string} name
 * @property {string} type text, stack, id, count, ns, real, percent or bool
 * @property {string} role key, sum, max, ratio or share
 * @property {string} description
 * @property {string | null} [shareOf]
 * @property {boolean} [scope]
 * @property {boolean} [afterMerge]
 * @property {boolean} [always]
 *
 * @typedef {object} Row
 * @property {Fields} cells A ratio holds its dividend, until rows are merged.
 * @property {Record<string, number>} [divisors]
 * @property {Set<string>} [lowerBounds]
 * @property {Set<string>} [unknowns] Figures that the reader has, and the page cannot work out.
 *
 * @typedef {object} Table The rows of one grain: see report/view.h.
 * @property {string} name
 * @property {Column[]} columns
 * @property {Row[]} rows
 * @property {string[]} notes
 * @property {string[]} with The keys that must be in use, for it to apply.
 * @property {string[]} without
 * @property {boolean} [isFromTracks]
 * @property {(cells: Fields) => Fields} [derive] Figures that follow from a merged row's others.
 *
 * @typedef {object} View
 * @property {string} name
 * @property {string} help
 * @property {string | null} sortBy
 * @property {string | null} totalsKey
 * @property {boolean} isEmpty
 * @property {string[]} whyEmpty
 * @property {Column[]} keys
 * @property {Table[]} tables The first has the usual keys.
 *
 * @typedef {{pid?: number, tid: number, comm?: string, process?: Fields}} Thread
 * @typedef {{reason: string, holder?: Fields} & Record<string, any>} Cause
 *
 * @typedef {object} Culprit
 * @property {string} name
 * @property {string} [owner]
 * @property {string} source
 * @property {boolean} canBeActedOn
 * @property {Fields} [process]
 * @property {Thread} [thread]
 * @property {Cause} cause Of its largest part.
 * @property {string[]} [lines] The verdict's sentences.
 *
 * @typedef {{culprit?: Culprit, cause: Cause, thread?: Thread, code?: string}} Root
 *
 * @typedef {object} Track See html/tracks.h.
 * @property {string} kind
 * @property {number | null} cpu
 * @property {Fields | undefined} place Its CPU, core and package.
 * @property {Cause | undefined} cause
 * @property {Thread | undefined} thread By its last name.
 * @property {Thread | null} seenAs What a filter sees, where that differs.
 * @property {Record<string, any>} fields
 * @property {string} packed Its entries: see html/tracks.c.
 * @property {number} bucketNs Its result's.
 * @property {Float64Array} [entries]
 *
 * @typedef {object} Storm
 * @property {string[]} lines
 * @property {Range[]} episodes
 * @property {boolean} isInVerdict
 * @property {string} reason
 * @property {string} object
 * @property {number | null} culprit Its rank.
 *
 * @typedef {object} Listing A function's source and assembly.
 * @property {string} function
 * @property {string} module
 * @property {string} [failure] In place of the tables.
 * @property {Table} [lines]
 * @property {Table} [instructions]
 *
 * @typedef {object} Profile lead, cycles and instructions index counters; -1 is none.
 * @property {string[]} counters
 * @property {number} lead
 * @property {number} cycles
 * @property {number} instructions
 * @property {number} fewSamples
 * @property {boolean} hasMetrics
 * @property {boolean} knowsCpus
 *
 * @typedef {{name: string, value: string | null, isFilter: boolean}} Option
 *
 * @typedef {object} Result
 * @property {string} path
 * @property {string} headline
 * @property {Option[]} options Those that the page was made with.
 * @property {Range[]} windows
 * @property {{cpu: number, gaps: Range[]}[]} cpus
 * @property {number} deepestState
 * @property {boolean} lostEvents
 * @property {number} bucketNs
 * @property {number} factLimit
 * @property {boolean} crowded
 * @property {View[]} views
 * @property {{label: string, view: string, lines: string[]}[]} findings They lead the verdict.
 * @property {Storm[]} storms
 * @property {Range[]} suspends
 * @property {Culprit[]} culprits From the largest.
 * @property {number[]} largeCulprits The ranks of those that the verdict names outside a storm.
 * @property {Track[]} tracks
 * @property {Profile} profile
 * @property {Listing[]} [listings]
 *
 * @typedef {object} Comparison
 * @property {string[]} verdict
 * @property {string | null} lengths How results of different lengths were compared.
 * @property {number} scale For the new result's amounts.
 * @property {boolean} byTotal
 * @property {View[]} views Of differences.
 *
 * @typedef {object} Metric See report/metric.h.
 * @property {string} description
 * @property {string | null} view
 * @property {string | null} measure
 *
 * @typedef {object} Data
 * @property {Record<string, Metric>} metrics
 * @property {Result[]} results One, or the base and the new.
 * @property {Comparison} [comparison]
 * @property {{view: string, keys: string[] | null, sort: string | null}} start
 */

/** By the name of a member, the list of html/subjects.c that its number refers to.
 * @type {Record<string, string>} */
const LISTS = {
	process: "processes",
	holder: "processes",
	thread: "threads",
	woken: "threads",
	cause: "causes",
	site: "sites",
	tickKeeper: "sites",
	location: "locations",
	culprit: "culprits",
	root: "roots",
};

/** @param {any[]} cells @param {Column[]} columns @param {string[]} strings @returns {Row} */
function readRow(cells, columns, strings) {
	/** @type {Row} */
	const row = { cells: {} };

	columns.forEach(({ name, role }, index) => {
		const cell = cells[index];

		if (!Array.isArray(cell)) {
			row.cells[name] = typeof cell === "string" ? strings[Number(cell)] : cell;
			return;
		}
		row.cells[name] = cell[0];
		if (cell[1]) (row.lowerBounds ??= new Set()).add(name);
		if (role === "ratio") (row.divisors ??= {})[name] = cell[2];
	});
	return row;
}

/** Most tables are never looked at, so their rows are read on first use.
 * @param {any} table @param {string[]} strings */
function deferRows(table, strings) {
	const packed = table.rows;
	/** @type {Row[] | undefined} */
	let rows;

	Object.defineProperty(table, "rows", {
		get: () =>
			(rows ??= packed.map((/** @type {any[]} */ row) =>
				readRow(row, table.columns, strings),
			)),
	});
}

/** Replaces every string, which is an index, by its text.
 * @param {any} value @param {string[]} strings */
function resolveStrings(value, strings) {
	for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
		const member = value[key];

		if (key === "rows") deferRows(value, strings);
		else if (typeof member === "string" && key !== "packed")
			value[key] = strings[Number(member)];
		else if (member && typeof member === "object") resolveStrings(member, strings);
	}
}

/** @param {any} object @param {any} result */
function resolveSubjects(object, result) {
	for (const name in object)
		if (name in LISTS && typeof object[name] !== "string")
			object[name] = result[LISTS[name]][object[name]];
}

/** @param {any} result */
function linkTracks(result) {
	const places = new Map(result.cpus.map((/** @type {Fields} */ place) => [place.cpu, place]));

	for (const list of new Set(Object.values(LISTS)))
		for (const subject of result[list]) resolveSubjects(subject, result);
	for (const track of result.tracks) {
		for (const part of [track, track.seenAs, track.fields]) resolveSubjects(part, result);
		track.bucketNs = result.bucketNs;
		track.place = places.get(track.cpu);
	}
}

/** A comparison comes with an entry for each grouping of a view. @param {View[]} entries */
function joinGroupings(entries) {
	/** @type {Map<string, View>} */
	const views = new Map();

	for (const entry of entries)
		if (views.has(entry.name)) views.get(entry.name)?.tables.push(...entry.tables);
		else views.set(entry.name, entry);
	return [...views.values()];
}

/** @param {string} base64 @returns {Promise<Data>} */
export async function readData(base64) {
	const binary = atob(base64);
	const bytes = new Uint8Array(binary.length);

	for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
	const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
	const { strings, ...data } = await new Response(json).json();

	resolveStrings(data, strings);
	data.results.forEach(linkTracks);
	if (data.comparison) data.comparison.views = joinGroupings(data.comparison.views);
	return data;
}
