export interface Plane {
  logDensity(x: number, y: number): number;
  gradient(x: number, y: number): [number, number];
  /** The part that is shown, which holds nearly all the mass. */
  x: [number, number];
  y: [number, number];
  /** The log density of x alone, where summing over a grid would miss it. */
  marginal?(x: number): number;
}

const ridge = 0.95;
const bump = (x: number, y: number, centre: number) => -((x - centre) ** 2 + y * y) / (2 * 0.5 ** 2);

export const PLANES = {
  banana: {
    logDensity: (x, y) => -(x * x) / 4 - 2 * (y - (x * x) / 3) ** 2,
    gradient: (x, y) => [-x / 2 + ((8 * x) / 3) * (y - (x * x) / 3), -4 * (y - (x * x) / 3)],
    x: [-6, 6],
    y: [-2, 7],
  },
  ridge: {
    logDensity: (x, y) => -(x * x - 2 * ridge * x * y + y * y) / (2 * (1 - ridge ** 2)),
    gradient: (x, y) => [(ridge * y - x) / (1 - ridge ** 2), (ridge * x - y) / (1 - ridge ** 2)],
    x: [-4.8, 4.8],
    y: [-3.6, 3.6],
  },
  ring: {
    logDensity: (x, y) => -8 * (Math.hypot(x, y) - 2.5) ** 2,
    gradient: (x, y) => [x, y].map((each) => -16 * (1 - 2.5 / Math.hypot(x, y)) * each) as [number, number],
    x: [-4.8, 4.8],
    y: [-3.6, 3.6],
  },
  modes: {
    logDensity: (x, y) => Math.max(bump(x, y, -3), bump(x, y, 3)) + Math.log1p(Math.exp(-24 * Math.abs(x))),
    gradient: (x, y) => [-4 * (x - 3 * Math.tanh(12 * x)), -4 * y],
    x: [-5.2, 5.2],
    y: [-3.9, 3.9],
  },
  funnel: {
    logDensity: (x, y) => -(x * x) / 18 - x / 2 - (y * y * Math.exp(-x)) / 2,
    gradient: (x, y) => [-x / 9 - 1 / 2 + (y * y * Math.exp(-x)) / 2, -y * Math.exp(-x)],
    marginal: (x) => -(x * x) / 18,
    x: [-10, 10],
    y: [-7.5, 7.5],
  },
} satisfies Record<string, Plane>;

export const SAMPLERS = ["walk", "slice", "nuts"] as const;
export const STEP_SIZES = { least: 0.01, most: 10 };
export const [CHAINS, LAST_STEP] = [4, 5000];

/** What a link holds. Fields may be added, but none may change. */
export interface Model {
  target: keyof typeof PLANES;
  sampler: (typeof SAMPLERS)[number];
  stepSize: number;
  seed: number;
}

/** A link may come from anyone, so each field is checked. */
export function checked(stored: unknown): Model {
  const { target, sampler = "walk", stepSize = 1, seed = 1 } = stored as Model;
  const isSound =
    Object.hasOwn(PLANES, target) &&
    SAMPLERS.includes(sampler) &&
    Number.isFinite(stepSize) &&
    stepSize >= STEP_SIZES.least &&
    stepSize <= STEP_SIZES.most &&
    Number.isSafeInteger(seed) &&
    seed >= 0;
  if (!isSound) throw new TypeError("The link does not hold a sampler.");
  return { target, sampler, stepSize, seed };
}
