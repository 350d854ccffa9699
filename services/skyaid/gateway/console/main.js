// Shows the view that the address names: #JOB/TAB, or else the jobs.

import { get } from "./api.js";
import { fill, trouble } from "./dom.js";
import { jobView } from "./job.js";
import { jobsView } from "./jobs.js";

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  trouble(event.reason);
});

const about = await get("/console/about");
let leaving = new AbortController();

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [id, tab] = location.hash.slice(1).split("/");
  const view = await (/^\w+$/.test(id) ? jobView(id, tab, about, signal) : jobsView(about, signal));
  if (!signal.aborted) fill(document.getElementById("view"), view);
}

addEventListener("hashchange", show);
show();
