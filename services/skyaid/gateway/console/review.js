// Review of the ranked sightings, from the keyboard or by touch.

import { get, isOpen, send } from "./api.js";
import { button, clock, fill, h, outline, select } from "./dom.js";
import { footagePane } from "./footage.js";
import { longList } from "./list.js";
import { mapPane } from "./map.js";

const FILTERS = { all: "All", likely: "Likely", unreviewed: "To review", confirmed: "Confirmed", rejected: "Rejected" };
const MAX_OTHER_VIEWS = 11; // of one sighting; a hovering drone gives thousands
const verdictOf = (sighting) => sighting.review?.verdict ?? "unreviewed";

export function reviewView(context) {
  let all = [], chosenId = null, filter = "all", saving = Promise.resolve(), hasGround = false;
  const unsaved = new Map(), history = [];
  const shown = () => all.filter((one) => filter === "all" || (filter === "likely" ? one.likely : verdictOf(one) === filter));
  const chosen = () => all.find((one) => one.id === chosenId);

  const crop = (view) => h(".crop", {}, view.crop && h("img", { src: `${context.path}/files/${view.crop}?${view.best_index}`, alt: "" }), outline(view.crop_box));
  const where = (view) => `${view.source}${view.last_s ? ` at ${clock(view.best_s)}` : ""}`;
  const list = longList((one) =>
    h(`.row.${verdictOf(one)}.${one.id === chosenId ? "chosen" : ""}`, { onclick: () => choose(one.id) }, crop(one),
      h("div", {}, h("b", {}, `${one.rank}. `), `score ${one.score.toFixed(2)} `, !one.likely && h("span.soft", {}, "unlikely "), h("span.verdict", {}, one.review?.verdict),
        h("p.soft", {}, where(one)), h("p", {}, one.review?.note))));
  const map = mapPane(context, choose), footage = footagePane(context);
  const count = h("span.soft.count"), title = h("h2"), crops = h(".crops"), position = h(".position");
  const note = h("input", { type: "text", maxLength: 4000, placeholder: "Note (N)", label: "Note",
    onchange: () => chosen() && decide(chosen(), { note: note.value }),
    onkeydown: (event) => { if (["Enter", "Escape"].includes(event.key)) note.blur(); } });

  function draw(reveal) {
    const items = shown(), done = all.filter((one) => one.review?.verdict).length;
    list.show(items, reveal ? items.findIndex((one) => one.id === chosenId) : -1);
    count.textContent = `${done} of ${all.length} reviewed${unsaved.size ? `, ${unsaved.size} not saved yet` : ""}`;
    fill(title, chosen() ? [`Sighting ${chosen().rank} `, h(`span.verdict.${verdictOf(chosen())}`, {}, chosen().review?.verdict)] : "Nobody was detected in what was analysed.");
    map.show(all, chosenId, reveal);
  }

  function choose(id) {
    note.blur();
    chosenId = id;
    const one = chosen(), views = one ? [one, ...one.also.slice(0, MAX_OTHER_VIEWS)] : [];
    note.value = one?.review?.note ?? "";
    fill(crops, views.map((view) => h("figure", { onclick: () => footage.show(view) }, crop(view), h("figcaption.soft", {}, where(view)))));
    fill(position);
    draw(true);
    if (!one) return;
    footage.show(one);
    setTimeout(async () => {
      const lines = id === chosenId && (await get(`/console/jobs/${context.id}/words?sighting=${id}`));
      if (id === chosenId) fill(position, one.position?.method === "aircraft" && h("b.alarm", {}, "Aircraft at"), lines.map((line) => h("p", {}, line)));
    }, 120);
  }

  function step(by) {
    const items = shown(), next = items[items.findIndex((one) => one.id === chosenId) + by];
    if (next) choose(next.id);
  }

  function decide(one, change, remember = true) {
    const before = one.review ?? { verdict: null, note: "" }, decision = (one.review = { ...before, ...change });
    if (remember) history.push([one.id, before]);
    unsaved.set(one.id, decision);
    draw();
    const saved = saving.then(async () => {
      try {
        await send("PUT", `${context.path}/sightings/${one.id}/review`, { json: decision, keepalive: true });
      } catch (error) {
        const now = all.find(({ id }) => id === one.id);
        if (now && unsaved.get(one.id) === decision) now.review = before;
        throw new Error(`Sighting ${one.rank} was not saved: ${error.message}`);
      } finally {
        if (unsaved.get(one.id) === decision) unsaved.delete(one.id);
        draw();
      }
    });
    saving = saved.catch(() => {});
    return saved.then(() => unsaved.size || reorder());
  }

  // Rows down to the chosen one stay where they are, so that nobody moves up past the reviewer unseen.
  function arranged(sightings, order) {
    const passed = all.slice(0, all.findIndex((one) => one.id === chosenId) + 1).map((one) => one.id);
    const byId = new Map(sightings.map((one) => [one.id, one]));
    return [...new Set([...passed, ...order, ...byId.keys()])].map((id) => byId.get(id)).filter(Boolean);
  }

  async function reorder() {
    const order = await get(`/console/jobs/${context.id}/order`);
    all = arranged(all, order);
    draw();
  }

  function judge(verdict) {
    const one = chosen();
    if (!one) return;
    step(1);
    decide(one, { verdict });
  }

  function undo() {
    const [id, before] = history.pop() ?? [], one = all.find((other) => other.id === id);
    if (!one) return;
    decide(one, before, false);
    choose(id);
  }

  const actions = [
    [["c"], () => judge("confirmed"), "Confirm (C)", "confirm"],
    [["x"], () => judge("rejected"), "Reject (X)", "reject"],
    [["u", "z"], undo, "Undo (U)"],
    [["k", "arrowup"], () => step(-1), "↑"],
    [["j", "arrowdown"], () => step(1), "↓"],
    [["v"], () => footage.play(), "Video (V)"],
    [["n"], () => note.focus()],
  ];
  addEventListener("keydown", (event) => {
    const action = actions.find(([keys]) => keys.includes(event.key.toLowerCase()))?.[1];
    if (!action || event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!(event.repeat && "cx".includes(event.key.toLowerCase()))) action(); // a held key must not reject unseen people
  }, { signal: context.signal });
  addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault(), { signal: context.signal });

  async function update() {
    all = arranged(context.result.sightings.map((one) => ({ ...one, review: unsaved.get(one.id) ?? one.review })), []);
    if (chosen()) draw();
    else choose((all.find((one) => !one.review?.verdict) ?? all[0])?.id);
    if (!hasGround && !isOpen(context.job)) {
      hasGround = true;
      map.cover((await get(`${context.path}/files/coverage.geojson`).catch(() => ({ features: [] }))).features);
    }
  }

  const filters = select(FILTERS, filter, (value) => ((filter = value), document.activeElement.blur(), choose(shown()[0]?.id ?? chosenId)), "Show");
  const learning = h("input", { type: "checkbox", checked: true,
    onchange: () => (learning.blur(), send("PUT", `${context.path}/learning`, { json: { learning: learning.checked } }).then(reorder)) });
  get(`${context.path}/review`).then((review) => (learning.checked = review.learning));
  const buttons = actions.filter((one) => one[2]).map(([, action, text, kind]) => button(text, action, kind));
  const element = h(".review", {},
    h(".side", {}, h(".line", {}, filters, count, h("label", {}, learning, " Learn from my decisions")), list.element),
    h(".detail", {}, title, h(".line", {}, buttons, note), h(".looks", {}, crops, position), footage.element),
    map.element);
  return { element, update };
}
