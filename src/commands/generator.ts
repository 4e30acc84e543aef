import credit from "./credit/generator.js";

/** The same question comes up far from credit, wherever a matrix is wanted for part of its step. */
export default {
  ...credit,
  examples: ["generator examples/income-mobility.csv", "generator '0.9 0.1; 0.2 0.8' -o rates.json"],
};
