/** Arrivals are per hour, and times in minutes. A limit that is `null` is none. */
export interface Model {
  example: Example;
  arrival: number;
  serviceTime: number;
  servers: number;
  variation: number;
  room: number | null;
  patience: number | null;
  population: number | null;
  within: number;
  seed: number;
}

const PLAIN = { variation: 1, room: null, patience: null, population: null, seed: 1 };

export const EXAMPLES = {
  calls: { ...PLAIN, arrival: 200, serviceTime: 3, servers: 12, within: 0.5 },
  till: { ...PLAIN, arrival: 24, serviceTime: 2, servers: 1, within: 5 },
  wash: { ...PLAIN, arrival: 24, serviceTime: 2, servers: 1, within: 5, variation: 0 },
  impatient: { ...PLAIN, arrival: 200, serviceTime: 3, servers: 9, within: 0.5, patience: 2 },
  parking: { ...PLAIN, arrival: 20, serviceTime: 60, servers: 22, within: 1, room: 0 },
  repair: { ...PLAIN, arrival: 0.5, serviceTime: 20, servers: 2, within: 10, population: 12 },
};
export type Example = keyof typeof EXAMPLES;

/** What each slider spans. Those from above 0 to a hundred times that are spaced by ratio. */
export const RANGES = {
  arrival: [0.1, 1000],
  serviceTime: [0.1, 100],
  servers: [1, 40],
  variation: [0, 2],
  room: [0, 40],
  patience: [0.1, 100],
  population: [1, 40],
  within: [0.1, 100],
} as const;
export type Setting = keyof typeof RANGES;

export const WHOLE: Setting[] = ["servers", "room", "population"];
export const OPTIONAL: Setting[] = ["room", "patience", "population"];
/** The share to be served in time, for which the page gives the servers needed. */
export const LEVEL = 0.8;
/** A step is the mean time between two arrivals. */
export const LAST_STEP = 2_000_000;

export function exampleOf(example: Example): Model {
  return { ...EXAMPLES[example], example };
}

/** What a link held. A setting that it leaves out is that of its example. */
export function checked(stored: unknown): Model {
  const { example = "calls" } = stored as Partial<Model>;
  if (!Object.hasOwn(EXAMPLES, example)) throw new RangeError("There is no such example.");
  const model = { ...exampleOf(example), ...(stored as Partial<Model>) };
  const fits = (setting: Setting) => {
    const [value, [least, most]] = [model[setting], RANGES[setting]];
    if (value === null) return OPTIONAL.includes(setting);
    return (WHOLE.includes(setting) ? Number.isInteger : Number.isFinite)(value) && value >= least && value <= most;
  };
  if (!(Object.keys(RANGES) as Setting[]).every(fits) || !Number.isSafeInteger(model.seed) || model.seed < 0)
    throw new RangeError("A setting is out of range.");
  return model;
}
