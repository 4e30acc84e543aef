import type { Image } from "../core/image.js";
import { grouped } from "../core/words.js";
import type { Unrolled } from "../hmm/unroll.js";
import type { Words } from "./figure.js";

/** Pictures side by side, each in bytes with 1 or 3 channels. */
export interface Pictures {
  kind: "pictures";
  words: Words;
  pictures: { label: string; image: Image }[];
}

/** The first times of an unrolled chain. `below` is what was seen at a time, or else its state on the likeliest path. */
export interface Unrolling {
  kind: "unrolling";
  words: Words;
  network: Unrolled["network"]["kind"];
  times: { isSeen: boolean; below: string }[];
  isCut: boolean;
}

const [LONGEST_SIDE, MOST_TIMES] = [640, 7];

/** A large picture is thinned, and not averaged, so that its noise still shows. */
export function picturesFigure(title: string, pictures: Record<string, Image>): Pictures {
  const thinned = ({ width, height, channels, values, white = 255 }: Image): Image => {
    const stride = Math.ceil(Math.max(width, height) / LONGEST_SIDE);
    const [across, down] = [Math.ceil(width / stride), Math.ceil(height / stride)];
    const bytes = new Uint8ClampedArray(across * down * channels).map((_, at) => {
      const pixel = Math.floor(at / channels);
      const source = stride * (Math.floor(pixel / across) * width + (pixel % across));
      return (255 * values[source * channels + (at % channels)]) / white;
    });
    return { width: across, height: down, channels, values: bytes };
  };
  const listed = Object.entries(pictures).map(([label, image]) => ({ label, image: thinned(image) }));
  return { kind: "pictures", words: { title }, pictures: listed };
}

const TITLES = { bayes: "Bayesian network", markov: "Markov network", factor: "Factor graph" };

export function unrollingFigure({ network, path, seenTimes }: Unrolled): Unrolling {
  const times = path.slice(0, MOST_TIMES).map((below, time) => ({ isSeen: seenTimes.includes(time), below }));
  const isCut = path.length > MOST_TIMES;
  const note = `Below each time is its state on the likeliest path.${isCut ? ` The last time is ${grouped(path.length - 1)}.` : ""}`;
  return {
    kind: "unrolling",
    words: { title: TITLES[network.kind], key: "seen", note },
    network: network.kind,
    times,
    isCut,
  };
}
