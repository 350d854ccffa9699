// A list of any length that holds only the rows in view.

import { fill, h } from "./dom.js";

const ROW_PX = 76, SPARE_ROWS = 6;

export function longList(makeRow) {
  let items = [], rows = new Map();
  const sheet = h(".sheet"), element = h(".list", { onscroll: draw, label: "Sightings" }, sheet);
  new ResizeObserver(draw).observe(element);

  function draw() {
    const first = Math.max(Math.floor(element.scrollTop / ROW_PX) - SPARE_ROWS, 0);
    const stop = Math.min(first + Math.ceil(element.clientHeight / ROW_PX) + 2 * SPARE_ROWS, items.length);
    for (const [place, row] of rows) if (place < first || place >= stop) rows.delete(place), row.remove();
    for (let place = first; place < stop; place++) {
      if (rows.has(place)) continue;
      rows.set(place, sheet.appendChild(makeRow(items[place])));
      Object.assign(rows.get(place).style, { top: `${place * ROW_PX}px`, height: `${ROW_PX}px` });
    }
  }

  function show(next, place = -1) {
    [items, rows] = [next, new Map()];
    fill(sheet).style.height = `${items.length * ROW_PX}px`;
    if (place >= 0) element.scrollTop = Math.min(Math.max(element.scrollTop, (place + 1) * ROW_PX - element.clientHeight), place * ROW_PX);
    draw();
  }

  return { element, show };
}
