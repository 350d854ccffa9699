// Builds elements. Text is only ever set as text, so nothing that a user typed becomes markup.

export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const { style, label, ...rest } = properties;
  const element = Object.assign(document.createElement(tag || "div"), rest);
  element.classList.add(...classes.filter(Boolean));
  Object.assign(element.style, style);
  if (label) element.setAttribute("aria-label", label);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const button = (text, onclick, kind = "") => h(`button.${kind}`, { type: "button", onclick }, text);

export function select(choices, value, onchange, label) {
  const options = Object.entries(choices).map(([key, text]) => h("option", { value: key, selected: key === value }, text));
  return h("select", { label, onchange: (event) => onchange?.(event.target.value) }, options);
}

export function clock(seconds) {
  const tenths = Math.round(10 * seconds);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

// A frame round `box`, whose edges are shares of its parent.
export function outline([x1, y1, x2, y2]) {
  return h("i.outline", { style: { inset: [y1, 1 - x2, 1 - y2, x1].map((edge) => `${100 * edge}%`).join(" ") } });
}

// Sizes a canvas to its element, and returns a context that draws in CSS pixels.
export function fitted(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  return { pen, width, height };
}

export function trouble(error) {
  if (error.name === "AbortError") return;
  const bar = document.getElementById("trouble");
  fill(bar, h("span", {}, error.message), button("Dismiss", () => (bar.hidden = true))).hidden = false;
}
