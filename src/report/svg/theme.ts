/** Each colour in light and in dark. The numbered ones follow Okabe and Ito's set for colour-blind readers. */
const COLOURS = {
  paper: ["#ffffff", "#16191d"],
  ink: ["#1f2429", "#e4e7eb"],
  muted: ["#5c6670", "#9fa9b4"],
  rule: ["#e2e6ea", "#30363d"],
  "color-0": ["#0072b2", "#56a9e8"],
  "color-1": ["#d55e00", "#f0823c"],
  "color-2": ["#009e73", "#2fc49b"],
  "color-3": ["#cc79a7", "#e09ac1"],
  "color-4": ["#e69f00", "#f0d04e"],
  "color-5": ["#56b4e9", "#b4e2fa"],
  "color-6": ["#332288", "#8f7ff0"],
  "color-7": ["#70757a", "#a6abb0"],
};

/** `page` takes its colours from the CSS variables `--ergodic-*`. The others stand alone, on their own paper. */
export const THEMES = ["light", "dark", "page"] as const;
export type Theme = (typeof THEMES)[number];

export type Palette = Record<"paper" | "ink" | "muted" | "rule", string> & { colour(index: number): string };

export function paletteOf(theme: Theme): Palette {
  const pick = (name: string) => {
    const [light, dark] = COLOURS[name as keyof typeof COLOURS];
    return { light, dark, page: `var(--ergodic-${name}, ${light})` }[theme];
  };
  const [paper, ink, muted, rule] = ["paper", "ink", "muted", "rule"].map(pick);
  return { paper, ink, muted, rule, colour: (index) => pick(`color-${index % 8}`) };
}

/** The CSS declarations of the variables that figures read, for a page to put in a rule of its own. */
export function themeVariables(theme: "light" | "dark"): string {
  return Object.entries(COLOURS)
    .map(([name, pair]) => `--ergodic-${name}: ${pair[theme === "dark" ? 1 : 0]};`)
    .join(" ");
}

/** Named one by one, as a rasteriser knows no `system-ui`. */
export const FONTS = "Inter, 'Segoe UI', 'Helvetica Neue', Arial, 'Liberation Sans', 'DejaVu Sans', sans-serif";
