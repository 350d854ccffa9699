// The list of jobs, and the forms that make one.

import { get, isOpen, patiently, send, upload } from "./api.js";
import { button, fill, h, select } from "./dom.js";

const PAGE = 100;

export async function jobsView(about, signal) {
  const rows = h("tbody");
  let limit = PAGE, shown;
  const more = button("Show more", () => ((limit = Math.min(limit + PAGE, 1000)), refresh()));

  async function refresh() {
    const { jobs } = await get(`/v1/jobs?limit=${limit}`, { signal });
    more.hidden = jobs.length < limit;
    if (shown === (shown = JSON.stringify(jobs))) return;
    fill(rows, jobs.length ? jobs.map(row) : h("tr", {}, h("td.soft", {}, "No jobs yet.")));
  }

  function row(job) {
    const remove = async () => {
      if (confirm(`Delete ${job.name}, with its footage and its review?`)) await send("DELETE", `/v1/jobs/${job.id}`);
      await refresh();
    };
    return h("tr", {},
      h("td", {}, h("a", { href: `#${job.id}` }, job.name), job.error && h("p.soft", {}, job.error)),
      h("td", {}, job.mode),
      h("td", {}, new Date(job.created).toLocaleString()),
      h("td", {}, standing(job)),
      h("td", {}, about.platform && button("Delete", remove)));
  }

  await refresh();
  const timer = setInterval(refresh, 1500);
  signal.addEventListener("abort", () => clearInterval(timer));
  return h(".home", {}, h("h1", {}, "skyaid"), about.platform && forms(about), h("h2", {}, "Jobs"), h("table", {}, rows), more);
}

export function standing(job) {
  const isLive = job.status === "running" && job.kind !== "files";
  const word = h(`span.status.${job.status}`, {}, isLive ? "live" : job.status);
  return [word, isOpen(job) && !isLive && h("progress", { value: job.progress, label: "Progress" })];
}

function forms(about) {
  const mode = select({ search: "Search: find people", assist: "Assist: watch first aid" }, "search", null, "Mode");
  const dem = h("input", { type: "file", accept: ".tif,.tiff" });
  const numbers = [
    ["gimbal_pitch", "Camera pitch, if not recorded (-90 is down)"],
    ["focal_35mm", "Focal length, if not recorded (35 mm equivalent)"],
    ["takeoff_elevation", "Take-off elevation in the terrain model, m"],
  ].map(([name, text]) => h("label", {}, text, h("input", { type: "number", step: "any", name })));
  const progress = h("div");

  async function submit(entries) {
    const files = await footage(entries, about);
    if (!files.length) throw new Error("There are no videos or photos among those files.");
    const form = new FormData(), bar = h("progress", { value: 0, max: files.reduce((sum, one) => sum + one.file.size, 1) });
    const line = progress.appendChild(h("p", {}, `Uploading ${files[0].name}${files.length > 1 ? ` and ${files.length - 1} more` : ""} `, bar));
    form.append("mode", mode.value);
    for (const { lastChild: input } of numbers) form.append(input.name, input.value);
    const staying = new AbortController();
    addEventListener("beforeunload", (event) => event.preventDefault(), { signal: staying.signal });
    try {
      let sent = 0;
      for (const one of files) {
        form.append("uploads", await upload(one, (offset) => (bar.value = sent + offset)));
        sent += one.file.size;
      }
      for (const file of dem.files) form.append("dem", await upload({ file, name: file.name }, () => {}));
      const headers = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join() };
      const job = await (await patiently(() => send("POST", "/v1/jobs", { body: form, headers }))).json();
      if (line.isConnected && progress.children.length === 1) location.hash = job.id;
    } finally {
      staying.abort();
      line.remove();
    }
  }

  const picker = h("input", { type: "file", multiple: true, label: "Footage", onchange: () => {
    const chosen = [...picker.files].map((file) => ({ file, name: file.name }));
    picker.value = "";
    return submit(chosen);
  } });
  const drop = h("label.drop", {
    ondragover: (event) => event.preventDefault(),
    ondrop: async (event) => {
      event.preventDefault();
      const roots = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
      await submit((await Promise.all(roots.map(filesIn))).flat());
    },
  }, h("b", {}, "Drop videos, photos or a card's folder here"), "SRT files and an Airdata log may come with them.", picker);

  const url = h("input", { type: "text", required: true, placeholder: "rtsp://HOST/PATH", label: "Stream address" });
  const stream = h("form.line", { onsubmit: async (event) => {
    event.preventDefault();
    location.hash = (await (await send("POST", "/v1/streams", { json: { url: url.value.trim(), mode: mode.value } })).json()).id;
  } }, url, h("button", {}, "Start stream"));
  const options = h("details", {}, h("summary", {}, "Terrain and camera"), h("label", {}, "Terrain model, GeoTIFF", dem), numbers);
  return h("section.forms", {}, mode, options, drop, progress, stream);
}

async function filesIn(entry) {
  if (entry.isFile) return [{ file: await new Promise((...ends) => entry.file(...ends)), name: entry.fullPath.slice(1), found: entry.fullPath.lastIndexOf("/") > 0 }];
  const reader = entry.createReader(), entries = [];
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) entries.push(...some);
  return (await Promise.all(entries.filter((one) => !one.name.startsWith(".")).map(filesIn))).flat();
}

// Of a folder, what `skyaid analyze` would read, with the SRT files of its videos. A file that was named is always sent.
async function footage(entries, { suffixes, footage_start: start }) {
  const split = ({ name }) => name.toLowerCase().match(/^(.*?)(\.[^./]*)?$/).slice(1);
  const photos = new Set(entries.map(split).filter(([, suffix]) => suffixes.photo.includes(suffix)).map(([stem]) => stem));

  async function isFootage(entry) {
    const [stem, suffix] = split(entry);
    if (suffixes.raw.includes(suffix)) return !photos.has(stem);
    if ([...suffixes.photo, ...suffixes.video].includes(suffix)) return true;
    if (suffixes.proxy.includes(suffix)) return false;
    const first = new Uint8Array(await entry.file.slice(0, start.bytes).arrayBuffer());
    return new RegExp(`^(${start.pattern})`).test(String.fromCharCode(...first));
  }

  const wanted = await Promise.all(entries.map((entry) => !entry.found || isFootage(entry)));
  const videos = new Set(entries.filter((_, at) => wanted[at]).map(split).filter(([, suffix]) => !suffixes.photo.includes(suffix)).map(([stem]) => stem));
  const isSubtitles = ([stem, suffix]) => suffix === ".srt" && videos.has(stem);
  return entries.filter((entry, at) => wanted[at] || isSubtitles(split(entry))).sort((a, b) => (a.name < b.name ? -1 : 1));
}
