import { spawn } from "node:child_process";
import { Option as Flag, type Command as Program } from "commander";
import { number } from "../commands/option.js";
import { wholeNumber } from "../core/options.js";
import { openFile } from "../node/files.js";
import { examplesHelp } from "./spelling.js";

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** The folders of `src/studio/pages`, as the build found them. */
declare const STUDIO_PAGES: string[];

/** `studio` is another way in and gives no result, so it is not among the commands that are values. */
export function defineStudio(program: Program): void {
  const port = number("the port on this computer; 0 takes any that is free (default: 7431, if it is free)", "N");
  program
    .command("studio")
    .description("edit a chain and watch it move, in the browser")
    .argument("[file]", "a model file to open")
    .addOption(new Flag("--page <NAME>", "the page to start on, which opens the file").choices(STUDIO_PAGES))
    .option("--port <N>", port.help)
    .option("--no-open", "only print the address")
    .addHelpText("after", examplesHelp(["studio", "studio examples/weather.csv --port 8080 --no-open"]))
    .action(async (file: string | undefined, given: { page?: string; port?: string; open: boolean }) => {
      const { serveStudio } = await import("./studio-server.js");
      const address = await serveStudio(
        file === undefined ? undefined : openFile(file),
        given.port === undefined ? undefined : wholeNumber(port.parse([given.port], "port"), "port", 0, 65_535),
        given.page,
      );
      console.log(`The workbench is at ${address}\nPress Ctrl-C to stop.`);
      if (given.open) openInBrowser(address);
      // The process ends with its command, and this one serves until it is stopped.
      await new Promise(() => {});
    });
}

function openInBrowser(address: string): void {
  const [opener, ...words] = OPENERS[process.platform] ?? ["xdg-open"];
  spawn(opener, [...words, address], { stdio: "ignore", detached: true })
    .on("error", () => console.log("No browser could be started, so open the address yourself."))
    .unref();
}
