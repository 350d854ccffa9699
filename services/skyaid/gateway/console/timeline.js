// Awareness over time: the level as a band, and the three probabilities as lines. Grey is not assessed.

import { clock, fitted, h } from "./dom.js";

export const TRACES = { perception: "#e59a19", comprehension: "#2477b3", projection: "#1b7a43" };
const LEVELS = ["#c0392b", "#e59a19", "#4f9fd1", "#1b7a43"];
const BAND_PX = 18, AXIS_PX = 18, MAX_STEP_S = 1;

export function timeline(context, onSeek) {
  let frames = [], source, from_s = 0, to_s = 1;
  const canvas = h("canvas", { label: "Awareness over time", onclick: (event) => source && onSeek(from_s + ((to_s - from_s) * event.offsetX) / canvas.clientWidth) });
  const cursor = h("i.cursor"), basis = h("span.basis");
  new ResizeObserver(draw).observe(canvas);

  function draw() {
    if (!source) return;
    const { pen, width, height } = fitted(canvas), bottom = height - AXIS_PX;
    const x = (t_s) => ((t_s - from_s) / (to_s - from_s)) * width;
    const block = (colour, start_s, end_s, top, size) => ((pen.fillStyle = colour), pen.fillRect(x(start_s), top, x(end_s) - x(start_s) + 1, size));
    block("#c9d0d7", from_s, to_s, 0, bottom);
    frames.forEach(({ t_s, awareness }, place) => {
      const end_s = Math.min(frames[place + 1]?.t_s ?? to_s, t_s + MAX_STEP_S);
      if (awareness) block("#f7f9fa", t_s, end_s, 0, bottom), block(LEVELS[awareness.level], t_s, end_s, 0, BAND_PX);
    });
    for (const [name, colour] of Object.entries(TRACES)) {
      const moves = frames.map(({ t_s, awareness }, place) =>
        awareness ? `${frames[place - 1]?.awareness ? "L" : "M"}${x(t_s)} ${bottom - 3 - awareness[name] * (bottom - BAND_PX - 8)}` : "");
      Object.assign(pen, { strokeStyle: colour, lineWidth: 2 }).stroke(new Path2D(moves.join("")));
    }
    const own = (list) => list.filter((one) => one.source === source.name);
    for (const gap of own(context.result.coverage.gaps)) block("#f2b8b5d8", gap.start_s, gap.end_s, 0, bottom);
    for (const event of own(context.result.events)) block("#16202a", event.start_s, event.start_s, 0, bottom);
    pen.fillStyle = "#55626f";
    for (let part = 0; part < 6; part++) pen.fillText(clock(from_s + ((to_s - from_s) * part) / 6), (width * part) / 6 + 2, height - 4);
    basis.textContent = `trained on ${context.result.models.awareness.basis}`;
  }

  function show(nextFrames, nextSource, t_s) {
    if (nextFrames !== frames) {
      [frames, source] = [nextFrames, nextSource];
      [from_s, to_s] = [context.job.kind === "files" ? 0 : (frames[0]?.t_s ?? 0), Math.max(source.duration_s, frames.at(-1)?.t_s ?? 0, 1)];
      draw();
    }
    cursor.style.left = `${(100 * (t_s - from_s)) / (to_s - from_s)}%`;
  }

  const legend = h(".legend", {}, Object.keys(TRACES).map((name) => h(`span.${name}`, {}, name)), h("span.unassessed", {}, "not assessed"), basis);
  return { element: h("div", {}, h(".timeline", {}, canvas, cursor), legend), show };
}
