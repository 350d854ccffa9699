// A first-aid scene: the video with skeletons, awareness and its cues, the roles, and the rating tool.

import { get, isOpen, send } from "./api.js";
import { clock, fill, h, select } from "./dom.js";
import { player } from "./player.js";
import { ratingTool } from "./ratings.js";
import { timeline, TRACES } from "./timeline.js";

const ROLES = { "": "automatic", patient: "patient", bystander: "bystander", instructor: "instructor", none: "no role" };
const CUES = { facing_patient: "facing the patient", facing_drone: "facing the drone", approaching: "approaching", kneeling: "kneeling", hands_at_patient: "hands at the patient", standing_idle: "standing idle" };
const LIVE_FRAMES = 3000, LIVE_SILENCE_MS = 3000;

export function sceneView(context) {
  let everything = [], frames = [], source, shownFrame, named = {}, events, silence;
  const isLive = () => context.job.kind !== "files" && isOpen(context.job);
  const picker = h("div"), reading = h(".reading"), people = h(".people");
  const video = player(context, at), chart = timeline(context, (t_s) => (context.job.kind === "files" ? video.seek(t_s) : at(t_s)));
  const ratings = ratingTool(context, () => [source?.name, video.now()]);

  function at(t_s) {
    chart.show(frames, source, t_s);
    const frame = frames.findLast((one) => one.t_s <= t_s + 1e-3 && one.t_s > t_s - 1);
    if (frame && frame === shownFrame) return;
    shownFrame = frame;
    fill(reading, h("h2", {}, clock(t_s)), frame ? assessment(frame) : h("p.alarm", {}, "Not analysed."));
    const cast = JSON.stringify([frame?.people.map(({ track, role, flag }) => [track, role, flag]), named]);
    if (people.dataset.cast !== cast && !people.contains(document.activeElement)) fill(people, frame?.people.map(person)).dataset.cast = cast;
  }

  function assessment({ awareness, awareness_reason, cues }) {
    if (!awareness) return h("p.soft", {}, `Not assessed: ${awareness_reason}.`);
    const seen = Object.entries(CUES).map(([key, text]) => h(`li.${{ true: "yes", false: "no" }[cues[key]] ?? "unknown"}`, {}, text));
    return [
      h(`p.level.level${awareness.level}`, {}, `${awareness.level} of 3: ${context.about.levels[awareness.level]} `, h("span.basis", {}, `trained on ${awareness.basis}`)),
      awareness.basis === "simulation" && h("p.soft", {}, context.about.simulated),
      awareness.advisory && h("p.alarm", {}, h("b", {}, `Advisory: the bystander's ${awareness.advisory} has stayed low.`)),
      ...Object.keys(TRACES).map((name) => h(`label.${name}`, {}, name, h("progress", { value: awareness[name] }))),
      h("h3", {}, "Measured in the picture"),
      h("ul.cues", {}, seen, h("li", {}, `${cues.distance.toFixed(1)} body lengths away`)),
    ];
  }

  function person({ track, role, flag }) {
    const choose = async (value) => {
      document.activeElement.blur();
      const roles = Object.entries({ ...named, [track]: value }).filter(([, one]) => one).map((pair) => pair.join("=")).join();
      await send("PUT", `${context.path}/roles`, { json: { roles } });
      await context.refresh();
    };
    return h("label", {}, h("span", {}, `${track} ${role ?? ""} `, flag && h("b.alarm", {}, flag.replace("_", " "))), select(ROLES, named[track] ?? "", choose, `Role of ${track}`));
  }

  function open(name) {
    const start_s = name === source?.name ? video.now() : 0;
    source = context.result.sources.find((one) => one.name === name);
    [frames, shownFrame] = [everything.filter((frame) => frame.source === name), null];
    if (context.job.kind === "files") video.open(source, start_s);
    at(start_s);
  }

  function followLive() {
    [source] = context.result.sources;
    events ??= new EventSource(`${context.path}/events`);
    context.signal.onabort = () => events.close();
    events.onmessage ??= (events.addEventListener("frame", ({ data }) => {
      const frame = JSON.parse(data);
      if (frame.t_s <= frames.at(-1)?.t_s) return;
      frames = [...frames.slice(-LIVE_FRAMES), frame];
      at(frame.t_s);
      clearTimeout(silence);
      silence = setTimeout(() => isLive() && fill(reading, h("p.alarm", {}, "No frames are arriving.")), LIVE_SILENCE_MS);
    }), () => {});
  }

  async function update() {
    const review = await get(`${context.path}/review`);
    named = Object.fromEntries((review.roles ?? context.result.roles).split(",").filter(Boolean).map((pair) => pair.split("=")));
    ratings.show(review);
    if (isLive()) return followLive();
    events?.close();
    if (isOpen(context.job)) return fill(reading, h("p.soft", {}, "The scene is shown when the job ends."));
    const videos = context.result.sources.filter((one) => one.kind === "video" && one.frames_analysed).map((one) => one.name);
    if (!videos.length) return fill(reading, h("p.soft", {}, "Not assessed: awareness needs video."));
    everything = (await (await send("GET", `${context.path}/frames`)).text()).split("\n").filter(Boolean).map((line) => JSON.parse(line));
    open(source?.name ?? videos[0]);
    fill(picker, videos.length > 1 && select(Object.fromEntries(videos.map((name) => [name, name])), source.name, open, "Video"));
  }

  const stage = h(".stage", {}, picker, context.job.kind === "files" && video.element, chart.element, context.job.kind === "files" && ratings.element);
  return { element: h(".scene", {}, stage, h("aside", {}, reading, h("h3", {}, "Roles"), people)), update };
}
