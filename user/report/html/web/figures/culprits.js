// SPDX-License-Identifier: GPL-2.0
// Wake-ups by culprit: in all, over time, and along their chains.
/** @import {Culprit, Range, Result, Root, Thread, Track} from "page/figures/data.js" */
/** @import {Filter} from "page/figures/filter.js" */
import { coveredSeconds, keptTracks, rangeOf } from "page/figures/filter.js";
import { groupBy, sumOver } from "page/figures/tracks.js";

/**
 * @typedef {object} Share What the filter keeps of one culprit's wake-ups.
 * @property {Culprit} culprit
 * @property {Track[]} tracks
 * @property {number} count
 * @property {number} perSecond
 *
 * @typedef {object} Link A step of a chain.
 * @property {string} name
 * @property {string} how
 * @property {number} own Its wake-ups.
 * @property {number} total With those of the steps that follow.
 * @property {Link[]} next
 * @property {Thread} [thread]
 */

/** From the largest. @param {Result} result @param {Filter} filter @returns {Share[]} */
export function culpritShares(result, filter) {
	const range = rangeOf(result, filter);
	const seconds = coveredSeconds(result, filter);
	const wakeups = result.tracks.filter(({ kind }) => kind === "wakeup");
	const tracksOf = groupBy(
		keptTracks(wakeups, filter.terms),
		({ fields }) => fields.root.culprit,
	);

	return result.culprits
		.map((culprit) => {
			const share = { culprit, tracks: tracksOf.get(culprit) ?? [], count: 0, perSecond: 0 };

			for (const track of share.tracks) {
				const { count } = sumOver(track, range);

				share.count += count;
				share.perSecond += count / seconds(track.cpu);
			}
			return share;
		})
		.filter(({ count }) => count)
		.sort((a, b) => b.count - a.count);
}

/** @param {Thread} thread */
function threadName({ comm, tid }) {
	return `${comm ?? "thread"} (${tid})`;
}

/** @param {string} name @param {string} how @param {Thread} [thread] @returns {Link} */
function newLink(name, how, thread) {
	return { name, how, own: 0, total: 0, next: [], thread };
}

/** @param {Root} root */
function rootLink({ cause, thread, code }) {
	if (thread && cause.reason === "task") return newLink(threadName(thread), "by itself", thread);
	const name = cause.object ?? cause.reason;
	const place = code ?? cause.instance ?? cause.armed_by;
	const words = [cause.reason, thread && `of ${threadName(thread)}`, place && `in ${place}`];

	return newLink(name, words.filter(Boolean).join(" "), thread);
}

/** The step that a downstream wake-up belongs to. @param {Track} track */
function stepOf({ cause, thread, fields: { link, woken } }) {
	if (link === "tick") return newLink("the tick", "kept running");
	if (woken && woken.tid !== thread?.tid) return newLink(threadName(woken), "woken", woken);
	return newLink(cause?.object ?? `${cause?.reason}`, `${cause?.reason} that follows`);
}

/** @param {Link} link */
function addUpTotals(link) {
	link.next.forEach(addUpTotals);
	link.next.sort((a, b) => b.total - a.total);
	link.total = link.next.reduce((sum, { total }) => sum + total, link.own);
}

/** Each waker's steps go under the step nearest to the root that woke it.
 * @param {Link} root @param {Track[]} tracks @param {Range} range */
function growChain(root, tracks, range) {
	const kept = tracks.filter((track) => sumOver(track, range).count);
	const first = kept.filter(({ fields }) => fields.link === "root");
	const byWaker = groupBy(
		kept.filter(({ fields }) => fields.link !== "root"),
		({ thread, fields }) => (fields.link === "tick" ? undefined : thread?.tid),
	);
	/** @param {Track[]} some */
	const count = (some) => some.reduce((sum, track) => sum + sumOver(track, range).count, 0);
	/** @type {[Link, number | undefined][]} */
	const queue = [
		[root, undefined],
		[root, root.thread?.tid],
	];

	root.own = count(first);
	while (byWaker.size) {
		const [link, waker] = queue.shift() ?? adoptWaker(root, byWaker);
		const steps = groupBy(byWaker.get(waker) ?? [], (track) => stepOf(track).name);

		byWaker.delete(waker);
		for (const own of steps.values()) {
			const step = { ...stepOf(own[0]), own: count(own) };

			link.next.push(step);
			if (step.thread) queue.push([step, step.thread.tid]);
		}
	}
	addUpTotals(root);
	return root;
}

/** A thread that was woken on a CPU that was awake has no wake-up of its own to hang under.
 * @param {Link} root @param {Map<number | undefined, Track[]>} byWaker
 * @returns {[Link, number | undefined]} */
function adoptWaker(root, byWaker) {
	const waiting = [...byWaker.values()];
	const woken = new Set(waiting.flat().map((track) => stepOf(track).thread?.tid));
	const [{ thread }] = waiting.find(([one]) => !woken.has(one.thread?.tid)) ?? waiting[0];
	const link = newLink(thread ? threadName(thread) : "", "through", thread);

	root.next.push(link);
	return [link, thread?.tid];
}

/** A tree for each timer, interrupt or thread with which a culprit begins chains.
 * @param {Share} share @param {Range} range */
export function chainsOf({ tracks }, range) {
	const byRoot = groupBy(tracks, ({ fields }) => {
		const { name, how } = rootLink(fields.root);

		return `${name}\n${how}`;
	});

	return [...byRoot.values()]
		.map((own) => growChain(rootLink(own[0].fields.root), own, range))
		.filter(({ total }) => total)
		.sort((a, b) => b.total - a.total);
}
