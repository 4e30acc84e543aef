import { counted, quote } from "../../core/words.js";
import type { Random } from "../../random/generator.js";
import { badModel, indicesOf, isList } from "../target.js";
import type { Sampler } from "../walk.js";

/**
 * By name, a function that draws a parameter given all the others. For a block, such as `theta` for all of `theta[...]`
 * or the list `"a, b"`, it returns an array.
 */
export type Conditionals = Readonly<Record<string, (x: Float64Array, random: Random) => number | ArrayLike<number>>>;

/**
 * Draws each parameter or block in turn from its conditional distribution. Parameters may be discrete.
 *
 * @example
 * const other = (at) => (x, random) => 0.6 * x[at] + 0.8 * random.normal();
 * const { sd } = sample({ parameters: ["a", "b"] }, { sampler: gibbs({ a: other(1), b: other(0) }), seed: 1 });
 * Math.abs(sd[0] - 1) < 0.05; // => true
 */
export function gibbs(conditionals: Conditionals): Sampler {
  const entries = Object.entries(conditionals ?? {});
  if (entries.length === 0 || entries.some(([, draw]) => typeof draw !== "function"))
    throw badModel("The conditionals are not functions by name.", "Give { mu: (x, random) => ... }.");
  const blocksOf = (names: readonly string[]) =>
    entries.map(([name, draw]) => {
      return { title: `The conditional of ${quote(name)}`, draw, indices: indicesOf(names, name, "the conditionals") };
    });
  return {
    moves: (names) => ({ all: blocksOf(names).flatMap(({ indices }) => indices), continuous: [] }),
    init(walk) {
      const { names, lower, upper } = walk.problem;
      const blocks = blocksOf(names);
      const step = () => {
        const [state, x] = [walk.state, walk.copyOfState()];
        for (const { title, draw, indices } of blocks) {
          const drawn = walk.call(title, () => draw(x, walk.random));
          const values = isList(drawn) ? drawn : [drawn];
          const fits = (at: number, place: number) =>
            Number.isFinite(values[place]) && values[place] >= lower[at] && values[place] <= upper[at];
          if (values.length !== indices.length || !indices.every(fits))
            throw walk.returned(title, drawn, state, `Return ${counted(indices.length, "number")} within the bounds.`);
          for (let place = 0; place < indices.length; place++)
            x[indices[place]] = state[indices[place]] = values[place];
        }
        walk.moveTo(state);
      };
      return { step, tuning: () => [{ sampler: "Gibbs" }] };
    },
  };
}
