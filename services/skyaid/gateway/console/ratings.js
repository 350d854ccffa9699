// Rates stretches of a video from 1 to 5. The job's ratings.csv is what `skyaid-train awareness` reads.

import { get, send } from "./api.js";
import { button, clock, fill, h, select } from "./dom.js";
import { TRACES } from "./timeline.js";

const SCORES = { "": "–", 1: "1 very low", 2: "2 low", 3: "3", 4: "4 high", 5: "5 very high" };

export function ratingTool(context, playhead) {
  const field = (label, properties) => h("label", {}, label, h("input", { required: true, label, ...properties }));
  const time = (label) => field(label, { type: "number", min: 0, step: "any", value: 0 });
  const fields = {
    rater: field("Rater", { value: localStorage.rater ?? "" }),
    participant: field("Participant"),
    event: field("Event", { required: false }),
    start_s: time("From, s"),
    end_s: time("To, s"),
    ...Object.fromEntries(Object.keys(TRACES).map((name) => [name, h("label", {}, name, Object.assign(select(SCORES, "", null, name), { required: true }))])),
  };
  const input = (name) => fields[name].lastChild, rows = h("tbody");
  const mark = (name, text) => button(text, () => (input(name).value = playhead()[1].toFixed(1)));
  const download = h("a", { href: `${context.path}/files/ratings.csv`, download: "" }, "Download ratings.csv");

  async function change(edit) {
    const review = await get(`${context.path}/review`), ratings = edit(review.ratings);
    await send("PUT", `${context.path}/ratings?revision=${review.revision}`, { json: { ratings } });
    show({ ratings });
  }

  function show({ ratings }) {
    download.hidden = !ratings.length;
    fill(rows, ratings.map((rating) => {
      const remove = () => change((all) => all.filter((other) => JSON.stringify(other) !== JSON.stringify(rating)));
      const cells = [rating.video, `${clock(rating.start_s)} to ${clock(rating.end_s)}`, rating.rater, rating.participant, rating.event, Object.keys(TRACES).map((name) => rating[name]).join(" / ")];
      return h("tr", {}, [...cells, button("Remove", remove)].map((cell) => h("td", {}, cell)));
    }).reverse());
  }

  const form = h("form.line.rating", { onsubmit: async (event) => {
    event.preventDefault();
    const rating = { video: playhead()[0], ...Object.fromEntries(Object.keys(fields).map((name) => [name, input(name).value.trim()])) };
    localStorage.rater = rating.rater;
    await change((all) => [...all, rating]);
    input("start_s").value = rating.end_s;
  } }, Object.values(fields), mark("start_s", "From here"), mark("end_s", "To here"), h("button.confirm", {}, "Save rating"));

  const about = h("p.soft", {}, "3 and above count as high. The model's own answer is hidden while you rate.");
  return { element: h("details.ratings", {}, h("summary", {}, "Rate this video"), about, form, download, h("table", {}, rows)), show };
}
