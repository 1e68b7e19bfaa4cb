// SPDX-License-Identifier: GPL-2.0
// The page's places, each for one question, and their tabs.
import { viewOf } from "page/figures/views.js";
import { shownViews, state } from "page/shell/state.js";

/** The last place also gets any view that is not named here.
 * @type {{title: string, tabs: Record<string, string>}[]} */
const PLACES = [
	{ title: "Overview", tabs: { overview: "Overview" } },
	{
		title: "What wakes it",
		tabs: {
			culprits: "Culprits",
			wakeups: "Wake-ups",
			timers: "Timers",
			storms: "Storms",
			work: "Kernel work",
			"flame-wakeups": "Flame graph",
			"flame-timers": "Flame graph of timers",
		},
	},
	{
		title: "How it sleeps",
		tabs: {
			idle: "Sleep states",
			blockers: "Blockers",
			"short-sleeps": "Short sleeps",
			packages: "Packages",
			devices: "Devices",
			suspends: "Suspends",
			"suspend-phases": "Suspend phases",
			"suspend-devices": "Suspend devices",
		},
	},
	{ title: "What it costs", tabs: { energy: "Energy", freq: "Frequencies", cores: "Cores" } },
	{
		title: "Where the time goes",
		tabs: {
			tasks: "Threads",
			"flame-samples": "Flame graph",
			hotspots: "Hotspots",
			callers: "Callers",
			callees: "Callees",
			topdown: "Top-down",
			counts: "Counts",
			"perf-metrics": "perf's metrics",
			utilization: "Busy CPUs",
			concurrency: "Runnable",
			frames: "Frames",
			framerate: "Frame rate",
			markers: "Markers",
			pauses: "Pauses",
		},
	},
	{ title: "Timeline", tabs: { timeline: "Timeline" } },
	{ title: "The machine", tabs: { platform: "Platform", summary: "Metrics" } },
];

/** The view that each flame graph draws. @type {Record<string, string>} */
export const FLAME_VIEWS = {
	"flame-wakeups": "wakeups",
	"flame-timers": "timers",
	"flame-samples": "hotspots",
};

/** Views, and what gives them rows where their own notes do not say. @type {[string, string][]} */
const SOURCES = [
	[
		"hotspots callers callees",
		"Record with pwrread -g while the CPUs are busy, or import a perf.data.",
	],
	["storms", "No timer site was busy enough. A lower --storm-rate finds milder storms."],
	["suspends suspend-phases suspend-devices", "Suspend the machine during a capture."],
	[
		"markers frames framerate",
		"Have the program write to trace_marker; on Android, record with --atrace gfx,view.",
	],
	["pauses", "On Android, record with --atrace am, and leave an app during the capture."],
	["freq", "It needs a cpufreq driver, or APERF and MPERF."],
	["blockers", "Nothing was found that forbids deeper sleep."],
	["devices", "It needs devices with runtime power management."],
];

/** @param {string} tab */
function viewOfTab(tab) {
	return viewOf(shownViews(), FLAME_VIEWS[tab] ?? tab);
}

/** @param {string} tab */
export function hasData(tab) {
	if (tab === "timeline") return state.data.results.some(({ tracks }) => tracks.length);
	return !viewOfTab(tab)?.isEmpty;
}

/** Why a tab has no data, and how to get some. @param {string} tab */
export function whyNoData(tab) {
	const view = viewOfTab(tab);
	const source = SOURCES.find(([views]) => views.split(" ").includes(`${view?.name}`));
	const sentences = [...(view?.whyEmpty ?? []), ...(source?.slice(1) ?? [])];

	return sentences.join(" ") || "Nothing of this kind happened; a longer capture may have some.";
}

/** @returns {{title: string, tabs: [string, string][]}[]} */
export function places() {
	const all = PLACES.map(({ title, tabs }) => ({ title, tabs: Object.entries(tabs) }));

	for (const { name } of shownViews().views)
		if (!PLACES.some(({ tabs }) => name in tabs)) all.at(-1)?.tabs.push([name, name]);
	return all;
}

/** One culprit's evidence has no tab of its own to click. @param {string} tab */
export function isTab(tab) {
	return tab === "culprit" || places().some(({ tabs }) => tabs.some(([name]) => name === tab));
}
