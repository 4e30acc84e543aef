// What scripts/studio.js provides.
declare module "studio:page" {
  const pages: Map<string, import("./page.js").Page>;
  export default pages;
}
declare module "studio:jobs" {
  const jobs: Map<string, Record<string, (input: unknown) => unknown>>;
  export default jobs;
}
declare module "*.css";
declare module "*.csv" {
  const text: string;
  export default text;
}

/** The source of the worker. */
declare const ergodicEngine: string;
