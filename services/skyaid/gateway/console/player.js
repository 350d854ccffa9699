// Plays a video of any format and length, as clips that the server draws the results on.

import { objectUrl } from "./api.js";
import { button, h, trouble } from "./dom.js";

const CLIP_S = 8;

export function player(context, onTime) {
  let source, clips = new Map(), start_s = 0, wanted_s = 0, playing = false;
  const now = () => wanted_s ?? start_s + video.currentTime;
  const toggle = button("Play", () => play(!playing)), notice = h("span.soft");
  const video = h("video", {
    muted: true,
    playsInline: true,
    onclick: () => play(!playing),
    ontimeupdate: () => onTime(now()),
    onended: () => (start_s + CLIP_S < source.duration_s ? seek(start_s + CLIP_S) : play(false)),
  });

  function clip(from_s) {
    const query = new URLSearchParams({ source: source.name, start_s: from_s, length_s: CLIP_S, blind: true });
    if (!clips.has(from_s)) clips.set(from_s, objectUrl(`${context.path}/clip?${query}`, context.signal).catch((error) => error));
    return clips.get(from_s);
  }

  function forget(keep = () => false) {
    for (const [from_s, url] of clips) if (!keep(from_s)) clips.delete(from_s), url.then(URL.revokeObjectURL);
  }

  async function seek(t_s) {
    wanted_s = t_s = Math.min(Math.max(t_s, 0), source.duration_s - 0.01);
    onTime(t_s);
    const from_s = t_s - (t_s % CLIP_S), wanted = clip(Math.round(from_s)), url = await wanted;
    if (wanted_s !== t_s || wanted !== clips.get(Math.round(from_s))) return;
    notice.textContent = url.message ? `No video to show: ${url.message}` : "";
    if (url.message) return;
    if (video.src !== url) video.src = url;
    [start_s, video.currentTime, wanted_s] = [Math.round(from_s), t_s - from_s, null];
    play(playing);
    forget((other_s) => Math.abs(other_s - start_s) <= 2 * CLIP_S);
    if (start_s + CLIP_S < source.duration_s) clip(start_s + CLIP_S);
  }

  function play(on) {
    toggle.textContent = (playing = on) ? "Pause" : "Play";
    if (on) video.play().catch(trouble);
    else video.pause();
  }

  function open(next, t_s) {
    source = next;
    forget();
    seek(t_s);
  }

  const steps = [button("−1 s", () => seek(now() - 1)), button("+1 s", () => seek(now() + 1))];
  return { element: h(".player", {}, video, h(".line", {}, toggle, steps, notice)), open, seek, now };
}
