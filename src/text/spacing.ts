import { UNSPACED_LETTER } from "./script.js";

const WIDE = `${UNSPACED_LETTER}|[\\u3000-\\u303f\\uff00-\\uffef]`;
const CLINGS_LEFT = new RegExp(`^(?:[\\p{Pe}\\p{Pf}.,;:!?%…/\\-—]|${WIDE})`, "u");
const CLINGS_RIGHT = new RegExp(`(?:[\\s\\p{Ps}\\p{Pi}\\p{Sc}¿¡#@/\\-—]|${WIDE}|^)$`, "u");
/** These look the same opening and closing, so they take turns. */
const PAIRED = ['"', "'", "_", "*"];

/** Gives what to write for each word of a passage in turn: the word, after a space if print would have one. */
export function spacer(opening: string): (word: string) => string {
  const open = new Set(opening.split('"').length % 2 === 0 ? ['"'] : []);
  let clings = CLINGS_RIGHT.test(opening.slice(-2));
  return (word) => {
    const closes = open.delete(word);
    const opens = !closes && PAIRED.includes(word);
    if (opens) open.add(word);
    const spaced = clings || closes || CLINGS_LEFT.test(word) ? word : ` ${word}`;
    clings = opens || CLINGS_RIGHT.test(word);
    return spaced;
  };
}
