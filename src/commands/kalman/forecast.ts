import { type Forecast, forecast } from "../../kalman/filter.js";
import { command } from "../command.js";
import { number } from "../option.js";
import { lawRecords, lawTable, linearFile, seriesFile } from "./parts.js";

export default command({
  summary: "what will be observed next, with its standard deviation",
  examples: ["kalman forecast examples/cart.json examples/cart.csv --steps 5"],
  inputs: { model: linearFile, observations: seriesFile },
  options: { steps: number("how far ahead (default: 10)", "N") },
  run: ({ model, observations }, { steps = 10, onProgress }) => forecast(model, observations, { steps, onProgress }),
  describe({ observed }, { observations: { ends, values, width } }, _options, draw) {
    const [past, ahead] = [ends[0], observed.means.rows];
    const from = Math.max(0, past - 4 * ahead - 40);
    const figure = (name: string, column: number) =>
      draw?.trackFigure(
        past + ahead - from,
        undefined,
        name,
        (at) => ({
          seen: values[(from + at) * width + column],
          mean: observed.means.values[(from + at - past) * width + column],
          variance: observed.covariances[from + at - past]?.values[column * (width + 1)],
        }),
        from,
      );
    const steps = observed.covariances.map((_, at) => String(at + 1));
    return [
      lawTable(observed.columns, observed, steps, "ahead"),
      ...(observed.columns.names ?? []).slice(0, 8).map(figure),
    ];
  },
  output: {
    help: "write the forecast to a .csv or .tsv file",
    write: ({ observed }: Forecast, file: string) =>
      lawRecords(observed.columns, observed, file, ["ahead"], (step) => [step + 1]),
  },
});
