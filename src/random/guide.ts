import type { Choices } from "./alias.js";

/** These two are as in the kernels. */
const [TICKETS, UNGUIDED] = [1024, 255];

/**
 * For a chain of at most 255 states, a table that settles most steps with ten random bits (Marsaglia 1963). Each state
 * has 1,024 tickets, and a move gets the whole ones that its probability covers. The other tickets say to draw again
 * among `rest`, what is left of each move, so no probability is rounded. The weights of a state must sum to 1.
 */
export function guideTable(size: number, choices: Choices): { guide?: Uint8Array; rest: Choices } {
  if (size > UNGUIDED) return { rest: choices };
  // Each move keeps some of its weight back, so that a row of 1 and 1e-20 has a ticket left for the second.
  const ticketsOf = (node: number, next: number, weight: number) =>
    node < size && next < size ? Math.max(0, Math.ceil(weight * TICKETS) - 1) : 0;
  // Ticket after ticket, each with a place for every state and for the start.
  const guide = new Uint8Array(TICKETS * (size + 1)).fill(UNGUIDED);
  for (let state = 0, place = 0; state < size; place = ++state) {
    choices(state, (next, weight) => {
      for (let left = ticketsOf(state, next, weight); left > 0; left--, place += size + 1) guide[place] = next;
    });
  }
  const rest: Choices = (node, put) =>
    choices(node, (next, weight) => put(next, weight * TICKETS - ticketsOf(node, next, weight)));
  return { guide, rest };
}
