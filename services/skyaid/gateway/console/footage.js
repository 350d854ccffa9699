// A sighting's whole frame, and on request the video round that moment.

import { objectUrl } from "./api.js";
import { fill, h, outline } from "./dom.js";

const SETTLE_MS = 250, CLIP_S = 4;

export function footagePane(context) {
  const element = h(".footage");
  let view, loading = new AbortController(), url;

  async function load(route, query, make) {
    loading.abort();
    const { signal } = (loading = new AbortController());
    fill(element, h("p.soft", {}, "Reading the footage…"));
    await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    try {
      const next = await objectUrl(`${context.path}/${route}?${new URLSearchParams({ source: view.source, ...query })}`, signal);
      URL.revokeObjectURL(url);
      fill(element, make((url = next)));
    } catch (error) {
      if (!signal.aborted) fill(element, h("p.soft", {}, `No footage to show: ${error.message}`));
    }
  }

  function picture(src) {
    const frame = h(".frame"), { box } = view;
    const image = h("img", { src, alt: "The whole frame", title: "Click to zoom", onload: () => {
      const shares = box.map((edge, side) => edge / (side % 2 ? image.naturalHeight : image.naturalWidth));
      frame.append(outline(shares));
      frame.style.transformOrigin = `${50 * (shares[0] + shares[2])}% ${50 * (shares[1] + shares[3])}%`;
    }, onclick: () => frame.classList.toggle("zoomed") });
    return fill(frame, image);
  }

  function show(next) {
    view = next;
    return load("picture", { index: view.best_index }, picture);
  }

  function play() {
    if (!view || element.querySelector("video")) return view && show(view);
    const query = { start_s: Math.max(view.best_s - CLIP_S / 2, 0), length_s: CLIP_S };
    return load("clip", query, (src) => h("video", { src, autoplay: true, muted: true, loop: true, controls: true, playsInline: true }));
  }

  return { element, show, play };
}
