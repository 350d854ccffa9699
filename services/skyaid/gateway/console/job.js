// One job: where it stands, what it has not analysed, and its tabs.

import { get, isOpen, send } from "./api.js";
import { button, clock, fill, h } from "./dom.js";
import { standing } from "./jobs.js";
import { reviewView } from "./review.js";
import { sceneView } from "./scene.js";

const REFRESH_MS = 2000;
const EXPORTS = {
  "files/report.html": "Report: prints a page for each confirmed sighting",
  "files/sightings.geojson": "GeoJSON, for CalTopo",
  "files/sightings.kml": "KML, for Google Earth, with the coverage",
  "files/sightings.gpx": "GPX, for a GPS receiver",
  "files/sightings-atak.zip": "Cursor-on-Target data package, for ATAK",
  "files/sightings.csv": "CSV, for a spreadsheet",
  "files/coverage.geojson": "The flight and the analysed ground, as GeoJSON",
  "labels.zip": "The decided sightings as COCO labels, for training",
};

export async function jobView(id, tab, about, signal) {
  const path = `/v1/jobs/${id}`;
  const context = { id, path, about, signal, job: await get(path, { signal }), result: null, refresh };
  const tabs = { ...(context.job.mode === "assist" && { scene: sceneView }), sightings: reviewView, export: exportView };
  tab = tab in tabs ? tab : Object.keys(tabs)[0];
  const state = h(".line"), summary = h(".summary"), body = tabs[tab](context);

  async function refresh() {
    const job = (context.job = await get(path, { signal }));
    const stop = button(job.kind === "files" ? "Cancel" : "Stop", () => send("POST", `${path}/cancel`));
    fill(state, standing(job), isOpen(job) && stop);
    context.result = await get(`${path}/result`, { signal }).catch((error) => (error.status === 409 ? null : Promise.reject(error)));
    const words = context.result ? await get(`/console/jobs/${id}/words`, { signal }) : ["Nothing has been analysed yet."];
    const wasOpen = summary.querySelector("details")?.open;
    fill(summary, job.error && h("b.alarm", {}, `${job.error} `), words.join(" "), " ", h("span.soft", {}, about.not_cleared),
      !isOpen(job) && gaps(context.result?.coverage.gaps ?? [], wasOpen));
    if (context.result) await body.update();
  }

  async function follow() {
    try {
      await refresh();
    } finally {
      if (isOpen(context.job) && !signal.aborted) setTimeout(follow, REFRESH_MS);
    }
  }

  await follow();
  document.title = `${context.job.name} · skyaid`;
  const links = Object.keys(tabs).map((name) => h(`a.${name === tab ? "here" : ""}`, { href: `#${id}/${name}` }, name));
  const header = h("header", {}, h("a", { href: "#" }, "‹ Jobs"), h("h1", {}, context.job.name), state, h("nav", {}, links));
  return h(".job", {}, header, summary, body.element);
}

function gaps(list, open) {
  const items = list.map((gap) => h("li", {}, `${gap.source}${gap.end_s ? `, ${clock(gap.start_s)} to ${clock(gap.end_s)}` : ""}: ${gap.reason}`));
  const title = `${list.length} ${list.length > 1 ? "parts were" : "part was"} not analysed. Have someone look through the footage there.`;
  return list.length > 0 && h("details.alarm", { open }, h("summary", {}, title), h("ul", {}, items));
}

function exportView(context) {
  const element = h("ul.exports", {}, "Exports are written when the job has a result.");
  const link = ([name, text]) =>
    h("li", {}, h("a", { href: `${context.path}/${name}`, ...(name.endsWith(".html") ? { target: "_blank" } : { download: "" }) }, text));
  function update() {
    const decided = context.result.sightings.some((one) => one.review?.verdict) && context.job.kind === "files";
    const offered = Object.entries(EXPORTS).filter(([name]) => decided || name !== "labels.zip");
    fill(element, offered.map(link), h("p.soft", {}, "Rejected sightings are left off the maps."));
  }
  return { element, update };
}
