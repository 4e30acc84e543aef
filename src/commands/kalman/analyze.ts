import { analyze } from "../../kalman/long-run.js";
import { amount, amounts, facts, matrix, section, table } from "../../report/blocks.js";
import { command } from "../command.js";
import { linearFile } from "./parts.js";

export default command({
  summary: "whether the system is stable, and where it and its filter settle",
  examples: ["kalman analyze examples/cart.json"],
  inputs: { model: linearFile },
  options: {},
  run: ({ model }, options) => analyze(model, options),
  describe({ states, columns, stable, spectralRadius, eigenvalues, stationaryCovariance, steadyState }) {
    const parts = { real: amounts(eigenvalues.map(([re]) => re)), imaginary: amounts(eigenvalues.map(([, im]) => im)) };
    return [
      facts({
        stable: stable ? "yes: the state forgets its start" : "no: the state does not forget its start",
        "spectral radius": amount(spectralRadius),
      }),
      section("Eigenvalues of the transition", [table({ size: eigenvalues.length }, parts, { head: "" })]),
      section("Covariance of the state in the long run", [
        stationaryCovariance && matrix(states, states, stationaryCovariance, "amount"),
      ]),
      section("Covariance at which the filter settles", [
        steadyState && matrix(states, states, steadyState.covariance, "amount"),
      ]),
      section("Its gain", [steadyState && matrix(states, columns, steadyState.gain, "amount")]),
    ];
  },
});
