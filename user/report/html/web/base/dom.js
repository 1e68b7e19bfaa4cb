// SPDX-License-Identifier: GPL-2.0
// Builds elements. Text only ever becomes a text node or an attribute, never markup.

/** @typedef {Node | string | null | undefined | false} Child */

/** Attributes that start with "on" are listeners; those that are null or undefined are left out.
 * @template {Element} Made
 * @param {Made} made @param {Record<string, any>} attributes @param {(Child | Child[])[]} children */
function furnish(made, attributes, children) {
	for (const [name, value] of Object.entries(attributes)) {
		if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
		else if (value !== null && value !== undefined) made.setAttribute(name, value);
	}
	for (const child of children.flat()) if (child) made.append(child);
	return made;
}

/** @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, any>} [attributes] @param {(Child | Child[])[]} children */
export function element(tag, attributes = {}, ...children) {
	return furnish(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Record<string, any>} attributes @param {(Child | Child[])[]} children */
export function shape(tag, attributes, ...children) {
	const made = document.createElementNS("http://www.w3.org/2000/svg", tag);

	return furnish(made, attributes, children);
}

/** @param {(Child | Child[])[]} children */
export function caveat(...children) {
	return element("p", { class: "caveat" }, ...children);
}

/** @param {string} label @param {string} text @param {(text: string) => void} change */
export function searchBox(label, text, change) {
	/** @param {InputEvent} event */
	const oninput = ({ target, isComposing }) =>
		isComposing || change(/** @type {HTMLInputElement} */ (target).value);

	return element("input", {
		type: "search",
		value: text,
		placeholder: label,
		"aria-label": label,
		"data-id": "search",
		oninput,
		oncompositionend: oninput,
	});
}

/** Whether one of the values has the text in it, in any letter case.
 * @param {unknown[]} values @param {string} text */
export function isFound(values, text) {
	const wanted = text.trim().toLowerCase();

	return values.some((value) => `${value ?? ""}`.toLowerCase().includes(wanted));
}

/** data-id names a control across redraws, so that it keeps the focus.
 * @param {string} label @param {() => void} onclick @param {Record<string, any>} [attributes] */
export function button(label, onclick, attributes = {}) {
	return element("button", { type: "button", "data-id": label, onclick, ...attributes }, label);
}

/** @param {boolean} enabled */
export function enabledIf(enabled) {
	return { disabled: enabled ? null : "" };
}

/** A row of buttons of which one is pressed.
 * @param {string} label @param {string[]} options @param {string | null} chosen
 * @param {(option: string) => void} choose */
export function choice(label, options, chosen, choose) {
	return element(
		"span",
		{ class: "choice", role: "group", "aria-label": label },
		options.map((option) =>
			button(option, () => choose(option), {
				"aria-pressed": option === chosen,
				"data-id": `${label} ${option}`,
			}),
		),
	);
}

/** @param {string} id */
export function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id @returns {HTMLElement | null} */
export function control(id) {
	return document.querySelector(`[data-id="${CSS.escape(id)}"]`);
}

/** A part that opens, and stays open across redraws.
 * @param {string} id @param {Child | Child[]} title @param {(Child | Child[])[]} children */
export function disclosure(id, title, ...children) {
	return element("details", { "data-id": id }, element("summary", {}, title), ...children);
}

/** @param {string[]} notes */
export function noteList(notes) {
	return element(
		"ul",
		{ class: "notes" },
		notes.map((note) => element("li", {}, note)),
	);
}

/** @param {string[]} lines @param {number} x @param {number} y */
export function showTip(lines, x, y) {
	const tip = byId("tip");

	tip.replaceChildren(...lines.map((line) => element("div", {}, line)));
	tip.hidden = false;
	tip.style.left = `${Math.max(0, Math.min(x + 14, innerWidth - tip.offsetWidth - 20))}px`;
	tip.style.top = `${y + tip.offsetHeight + 24 > innerHeight ? y - tip.offsetHeight - 8 : y + 16}px`;
}

/** @param {string} text */
export function announce(text) {
	const message = new Text(text);

	byId("status").replaceChildren(message);
	setTimeout(() => message.remove(), 3000);
}

export function hideTip() {
	byId("tip").hidden = true;
}

/** Attributes that show a description on hover and on focus. @param {string} text */
export function described(text) {
	/** @param {Event} event */
	const show = ({ currentTarget }) => {
		const box = /** @type {HTMLElement} */ (currentTarget).getBoundingClientRect();

		showTip([text], box.left, box.bottom - 12);
	};

	return {
		"aria-description": text,
		onpointerenter: show,
		onfocus: show,
		onpointerleave: hideTip,
		onblur: hideTip,
	};
}
