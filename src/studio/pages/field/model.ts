export const SCENES = ["shapes", "rings", "stripes"] as const;
export const MOST_LABELS = 8;

/** `noise` is in units of the step between two regions' greys. */
export interface Model {
  scene: (typeof SCENES)[number];
  noise: number;
  smoothness: number;
  labels: number;
  neighbors: 4 | 8;
}

export const FIRST: Model = { scene: "shapes", noise: 1, smoothness: 2, labels: 4, neighbors: 4 };
export const [MOST_NOISE, MOST_SMOOTHNESS] = [3, 8];

/** The model in a link. */
export function checked(stored: unknown): Model {
  const { scene, noise, smoothness, labels, neighbors } = { ...FIRST, ...(stored as Partial<Model>) };
  const isWithin = (value: number, least: number, most: number) =>
    typeof value === "number" && value >= least && value <= most;
  const ranges = [
    isWithin(noise, 0, MOST_NOISE),
    isWithin(smoothness, 0, MOST_SMOOTHNESS),
    isWithin(labels, 2, MOST_LABELS),
  ];
  if (!SCENES.includes(scene) || ranges.includes(false) || !Number.isInteger(labels) || ![4, 8].includes(neighbors)) {
    throw new Error("The link holds no image to segment.");
  }
  return { scene, noise, smoothness, labels, neighbors };
}
