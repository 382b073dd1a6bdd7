// Draws the learning curve: F1 on the random sample, against the number of labelled sentences.

const size = { width: 320, height: 170, left: 28, right: 16, top: 8, bottom: 34 };
/** With fewer triggers in the sample, the curve says little. */
const fewTriggers = 30;

function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

const percent = (rate) => Math.round(100 * rate);
const nameOf = (point) => (point.labelled === 0 ? "the list alone" : `${point.labelled} sentences`);

export function plot(points) {
  const most = Math.max(25, points.at(-1)?.labelled ?? 0);
  const x = (labelled) => size.left + 10 + (labelled / most) * (size.width - size.left - size.right - 10);
  const y = (rate) => size.top + (1 - rate) * (size.height - size.top - size.bottom);
  const label = (text, at, anchor) => shape("text", { ...at, "text-anchor": anchor }, text);
  const description = points.map((p) => `${nameOf(p)}: F1 ${percent(p.f1)}`).join("; ");
  const svg = shape("svg", { viewBox: `0 0 ${size.width} ${size.height}`, role: "img", "aria-label": description });
  for (const rate of [0, 0.25, 0.5, 0.75, 1]) {
    svg.append(shape("line", { class: "grid", x1: size.left, x2: size.width, y1: y(rate), y2: y(rate) }));
    svg.append(label(percent(rate), { x: size.left - 5, y: y(rate) + 4 }, "end"));
  }
  svg.append(label("F1, by sentences labelled", { x: size.width / 2, y: size.height - 3 }, "middle"));
  svg.append(shape("polyline", { points: points.map((p) => `${x(p.labelled)},${y(p.f1)}`).join(" ") }));
  let lastTick = -Infinity;
  for (const p of points) {
    const at = x(p.labelled);
    svg.append(shape("line", { class: "interval", x1: at, x2: at, y1: y(p.low), y2: y(p.high) }));
    svg.append(shape("circle", { cx: at, cy: y(p.f1), r: 3.5 }, shape("title", {}, `${nameOf(p)}: ${percent(p.f1)}`)));
    if (at - lastTick > 24) {
      svg.append(label(p.labelled || "list", { x: at, y: y(0) + 14 }, "middle"));
      lastTick = at;
    }
  }
  return svg;
}

/** Says what the curve shows, and how far it can be trusted. */
export function caption(points, sentences) {
  const last = points.at(-1);
  if (!last) return "One sentence in five is picked at random and kept aside. The curve starts once one of those has an event.";
  const sample = `${last.triggers} ${last.triggers === 1 ? "event" : "events"} in ${sentences} random sentences`;
  const advice = last.triggers < fewTriggers ? "That is too few to judge by yet." : "Stop when the curve goes flat.";
  return `F1 ${percent(last.f1)} (${percent(last.low)} to ${percent(last.high)}), on ${sample}. ${advice}`;
}
