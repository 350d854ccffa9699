// The flight, the analysed ground and the sightings, in Web Mercator over the server's own tiles if it has any.

import { button, fitted, h } from "./dom.js";

const TILE_PX = 256, EQUATOR_M = 40075017, KEPT_TILES = 400;
const COLOURS = { unreviewed: "#e0a800", confirmed: "#d32f2f", rejected: "#8c98a4" };

const project = (lon, lat) => [lon / 360 + 0.5, 0.5 - Math.asinh(Math.tan((lat * Math.PI) / 180)) / (2 * Math.PI)];
const worldsPerMetre = (y) => Math.cosh((0.5 - y) * 2 * Math.PI) / EQUATOR_M;

export function mapPane(context, onChoose) {
  let points = [], ground = [], chosenId, centre = [0.5, 0.5], scale = TILE_PX, moved = false, queued = false, dragged = 0;
  const { tiles: base } = context.about, tiles = new Map(), fingers = new Map();
  const toScreen = ([x, y]) => [(x - centre[0]) * scale + canvas.clientWidth / 2, (y - centre[1]) * scale + canvas.clientHeight / 2];

  const canvas = h("canvas", {
    label: "Map",
    onwheel: (event) => (event.preventDefault(), zoom(2 ** (-event.deltaY / 300), event.offsetX, event.offsetY)),
    onpointerdown: (event) => (canvas.setPointerCapture(event.pointerId), fingers.set(event.pointerId, event), (dragged = 0)),
    onpointercancel: (event) => fingers.delete(event.pointerId),
    onpointerup: (event) => (fingers.delete(event.pointerId), dragged < 6 && pick(event.offsetX, event.offsetY)),
    onpointermove: (event) => {
      const before = fingers.get(event.pointerId), other = [...fingers.values()].find((one) => one !== before);
      if (!before) return;
      fingers.set(event.pointerId, event);
      const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
      dragged += apart(event, before);
      if (other) return zoom(apart(event, other) / (apart(before, other) || 1), other.offsetX, other.offsetY);
      centre = [centre[0] - (event.clientX - before.clientX) / scale, centre[1] - (event.clientY - before.clientY) / scale];
      zoom(1);
    },
  });
  new ResizeObserver(redraw).observe(canvas);

  function zoom(by, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
    const next = Math.min(Math.max(scale * by, TILE_PX), TILE_PX * 2 ** 23), shift = 1 / scale - 1 / next;
    centre = [centre[0] + (x - canvas.clientWidth / 2) * shift, centre[1] + (y - canvas.clientHeight / 2) * shift];
    [scale, moved] = [next, true];
    redraw();
  }

  function pick(x, y) {
    const away = (point) => Math.hypot(toScreen(point.at)[0] - x, toScreen(point.at)[1] - y);
    const nearest = points.reduce((best, point) => (away(point) < away(best) ? point : best), points[0]);
    if (nearest && away(nearest) < 20) onChoose(nearest.id);
  }

  function fit(width, height) {
    const reach = ({ at: [x, y], radius }) => [[x - radius, y - radius], [x + radius, y + radius]];
    const all = [...points.flatMap(reach), ...ground.flatMap((shape) => shape.rings.flat())];
    const [low, high] = [Math.min, Math.max].map((most) => [0, 1].map((axis) => all.reduce((edge, at) => most(edge, at[axis]), all[0][axis])));
    centre = [(low[0] + high[0]) / 2, (low[1] + high[1]) / 2];
    scale = Math.min((0.85 * width) / (high[0] - low[0]), (0.8 * height) / (high[1] - low[1]), TILE_PX * 2 ** 20);
  }

  function redraw() {
    if (!queued) requestAnimationFrame(draw);
    queued = true;
  }

  function draw() {
    queued = false;
    const { pen, width, height } = fitted(canvas);
    if (!points.length && !ground.length) return pen.fillText("No positions to show.", 16, 28);
    if (!moved) fit(width, height);
    if (base) drawTiles(pen, width, height);
    for (const { rings, kind, stroke } of ground) {
      const path = new Path2D(rings.map((ring) => `M${ring.map(toScreen).join("L")}`).join(""));
      Object.assign(pen, { strokeStyle: stroke, fillStyle: `${stroke}30`, lineWidth: kind === "flight" ? 3 : 1, lineCap: "round" });
      if (kind !== "flight") pen.fill(path, "evenodd");
      pen.stroke(path);
    }
    for (const point of [...points].reverse().sort((a, b) => (a.id === chosenId) - (b.id === chosenId))) drawPoint(pen, point);
    const metres = 10 ** Math.floor(Math.log10(160 / scale / worldsPerMetre(centre[1])));
    pen.fillStyle = "#16202a";
    pen.fillRect(12, 14, metres * worldsPerMetre(centre[1]) * scale, 3);
    pen.fillText(`${metres} m`, 12, 32);
  }

  function drawPoint(pen, { id, at, radius, verdict, isAircraft }) {
    const [x, y] = toScreen(at), isChosen = id === chosenId;
    const circle = (size) => (pen.beginPath(), pen.arc(x, y, size, 0, 2 * Math.PI));
    Object.assign(pen, { strokeStyle: isChosen ? "#16202a" : COLOURS[verdict], fillStyle: COLOURS[verdict], lineWidth: isChosen ? 2 : 1 });
    pen.setLineDash(isAircraft ? [5, 4] : []);
    if (isChosen || verdict === "confirmed" || (verdict !== "rejected" && points.length < 200)) circle(radius * scale), pen.stroke();
    pen.setLineDash([]);
    circle(isChosen ? 7 : 4.5);
    if (!isAircraft) pen.fill();
    pen.stroke();
    if (isChosen && isAircraft) pen.fillText("aircraft's position", x + 10, y - 8);
  }

  function drawTiles(pen, width, height) {
    const level = Math.min(Math.max(Math.round(Math.log2(scale / TILE_PX)), 0), base.max_zoom), count = 2 ** level;
    const span = (middle, size) => [-1, 1].map((side) => Math.min(Math.max(Math.floor((middle + (side * size) / 2 / scale) * count), 0), count - 1));
    const [[left, right], [top, bottom]] = [span(centre[0], width), span(centre[1], height)];
    if (tiles.size > KEPT_TILES) tiles.clear();
    for (let x = left; x <= right; x++) {
      for (let y = top; y <= bottom; y++) {
        const src = `/console/tiles/${level}/${x}/${y}`;
        if (!tiles.has(src)) tiles.set(src, h("img", { src, onload: redraw }));
        if (tiles.get(src).naturalWidth) pen.drawImage(tiles.get(src), ...toScreen([x / count, y / count]), scale / count + 0.5, scale / count + 0.5);
      }
    }
  }

  function show(sightings, id, reveal) {
    chosenId = id;
    points = sightings.filter((one) => one.position).map(({ id, position, review }) => {
      const at = project(position.lon, position.lat), radius = position.error_m * worldsPerMetre(at[1]);
      return { id, at, radius, verdict: review?.verdict ?? "unreviewed", isAircraft: position.method === "aircraft" };
    });
    const at = points.find((point) => point.id === id)?.at, [x, y] = at ? toScreen(at) : [1, 1];
    if (reveal && moved && (x < 0 || y < 0 || x > canvas.clientWidth || y > canvas.clientHeight)) centre = at;
    redraw();
  }

  function cover(features) {
    ground = features.map(({ geometry: { type, coordinates }, properties }) => {
      const rings = type === "LineString" ? [coordinates] : coordinates.flat();
      return { ...properties, rings: rings.map((ring) => ring.map((place) => project(...place))) };
    });
    redraw();
  }

  const keys = { searched: "analysed", small: "people too small to find", flight: "flight" };
  const credit = base && new DOMParser().parseFromString(base.credit, "text/html").body.textContent;
  const legend = h(".legend", {}, Object.entries(keys).map(([kind, text]) => h(`span.${kind}`, {}, text)), credit);
  const controls = h(".controls", {}, button("+", () => zoom(2)), button("−", () => zoom(0.5)), button("Fit", () => ((moved = false), redraw())));
  return { element: h(".map", {}, canvas, controls, legend), show, cover };
}
