import type { Unrolling } from "../field-figures.js";
import { element } from "../markup.js";
import { type Canvas, type Drawing, fitted } from "./drawing.js";

const [PITCH, RADIUS, MIDDLE] = [104, 19, 40];

export function drawUnrolling({ network, times, isCut }: Unrolling, { width: room, palette, words }: Canvas): Drawing {
  const pen = { stroke: palette.muted, "stroke-width": 1.5 };
  const placeOf = (time: number) => (time + (network === "factor" ? 0.65 : 0.45)) * PITCH;
  const circle = (cx: number, cy: number, r: number, isSeen: boolean) =>
    element("circle", {
      cx,
      cy,
      r,
      fill: palette.colour(0),
      "fill-opacity": isSeen ? 0.45 : 0.06,
      ...pen,
      stroke: palette.colour(0),
    });
  const name = (letter: string, time: number) => `${letter}${String.fromCharCode(0x2080 + time)}`;
  const factorOf = (time: number) => {
    const [now, before] = [name("X", time), name("X", time - 1)];
    if (network === "markov") return `ψ(${before}, ${now})`;
    return network === "factor" ? name("f", time) : `P(${now} | ${before})`;
  };
  const body = times.map(({ isSeen, below }, time) => {
    const [x, between] = [placeOf(time), placeOf(time - 0.5)];
    const start = time > 0 ? placeOf(time - 1) + RADIUS : between;
    return [
      (time > 0 || network === "factor") && [
        element("path", { d: `M${start},${MIDDLE}H${x - RADIUS}`, ...pen }),
        network === "bayes" && element("path", { d: `M${x - RADIUS},${MIDDLE}l-10,-4.5v9z`, fill: palette.muted }),
        network === "factor" && element("rect", { x: between - 7, y: MIDDLE - 7, width: 14, height: 14 }),
        element("text", { x: between, y: MIDDLE - RADIUS - 4, fill: palette.muted }, factorOf(time)),
      ],
      circle(x, MIDDLE, RADIUS, isSeen),
      element("text", { x, y: MIDDLE + 5, "font-size": 14 }, name("X", time)),
      element("text", { x, y: MIDDLE + RADIUS + 17, "font-weight": isSeen && 600 }, fitted(below, PITCH - 12)),
    ];
  });
  const end = placeOf(times.length - 1) + RADIUS;
  const more = isCut && element("path", { d: `M${end},${MIDDLE}h24`, ...pen, "stroke-dasharray": "2 4" });
  const scale = Math.min(1, room / (end + 28));
  return {
    width: (end + 28) * scale,
    height: (MIDDLE + RADIUS + 24) * scale,
    body: element("g", { transform: `scale(${scale.toFixed(4)})` }, body, more),
    legend: times.some(({ isSeen }) => isSeen) ? [{ label: words.key ?? "", sample: circle(9, 0, 7, true) }] : [],
    summary: times.map(({ below }, time) => `${name("X", time)} ${below}`),
  };
}
