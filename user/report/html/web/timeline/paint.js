// SPDX-License-Identifier: GPL-2.0
// Draws on a swimlane's canvas, a column of pixels at a time.
/** @import {Range, Track} from "page/figures/data.js" */
import { spread } from "page/figures/tracks.js";

const UNSEEN_PIXELS = 0.2;

/** The colour of an idle state, from the palette's shallowest to its deepest.
 * @param {number} index @param {number} deepest */
export function sleepColour(index, deepest) {
	return `hsl(214 ${deepest ? 80 - (10 * index) / deepest : 70}% ${deepest ? 84 - (52 * index) / deepest : 32}%)`;
}

export class Painter {
	/** @param {HTMLCanvasElement} canvas @param {Range} zoom The time across its width.
	 * @param {Range} kept The time that the filter keeps. */
	constructor(canvas, zoom, kept) {
		this.width = Math.max(canvas.clientWidth, 1);
		this.height = canvas.clientHeight;
		canvas.width = this.width * devicePixelRatio;
		canvas.height = this.height * devicePixelRatio;
		this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
		this.style = getComputedStyle(canvas);
		this.zoom = zoom;
		/** @type {Range} */
		this.visible = [Math.max(zoom[0], kept[0]), Math.min(zoom[1], kept[1])];
		this.pixelNs = (zoom[1] - zoom[0]) / this.width;
		this.context.scale(devicePixelRatio, devicePixelRatio);
		this.context.font = `11px ${this.style.fontFamily}`;
		this.context.textBaseline = "middle";
		this.context.rect(this.x(kept[0]), 0, this.x(kept[1]) - this.x(kept[0]), this.height);
		this.context.clip();
	}

	/** Just off the canvas for a time that is far off it. @param {number} time */
	x(time) {
		return Math.min(Math.max((time - this.zoom[0]) / this.pixelNs, -2), this.width + 2);
	}

	/** @param {string} colour A colour, or the name of one in base.css. */
	use(colour) {
		this.context.fillStyle = colour.startsWith("--")
			? this.style.getPropertyValue(colour)
			: colour;
	}

	/** @param {Track[]} tracks @param {"amount" | "count"} what
	 * @param {(track: Track) => number} [weigh] */
	sum(tracks, what, weigh) {
		const pixels = new Float64Array(this.width);

		for (const track of tracks) spread(track, this.zoom, pixels, what, weigh?.(track));
		return pixels;
	}

	/** Bars that stand on floor, and raise it by their height.
	 * @param {string} colour @param {Float64Array} heights @param {Float64Array} floor */
	bars(colour, heights, floor) {
		const { context, width } = this;

		this.use(colour);
		for (let x = 0, end = 1; x < width; x = end++) {
			// Neighbours that differ by less than the eye can see are drawn as one.
			while (
				end < width &&
				Math.abs(heights[end] - heights[x]) < UNSEEN_PIXELS &&
				Math.abs(floor[end] - floor[x]) < UNSEEN_PIXELS
			)
				end++;
			if (heights[x]) context.fillRect(x, floor[x] - heights[x], end - x, heights[x]);
		}
		for (let x = 0; x < this.width; x++) floor[x] -= heights[x];
	}

	/** Bars in the band that ends at bottom, in which full reaches its top. What is not zero shows.
	 * @param {string} colour @param {Float64Array} values @param {number} full
	 * @param {number} bottom @param {number} height */
	band(colour, values, full, bottom, height) {
		const least = Math.min(3, height / 3);
		const heights = values.map((value) =>
			value > 0 ? Math.min(Math.max((value / full) * height, least), height) : 0,
		);

		this.bars(colour, heights, new Float64Array(this.width).fill(bottom));
	}

	/** @param {string} colour @param {Range} range @param {number} top @param {number} height
	 * @param {string} label */
	box(colour, [start, end], top, height, label) {
		const left = this.x(start);
		const width = this.x(end) - left;

		this.use(colour);
		this.context.fillRect(left, top, Math.max(width - 1, 1), height - 1);
		if (width < 24) return;
		this.context.save();
		this.context.beginPath();
		this.context.rect(left, top, width - 4, height);
		this.context.clip();
		this.use("--on-box");
		this.context.fillText(label, Math.max(left, 0) + 4, top + height / 2);
		this.context.restore();
	}
}
