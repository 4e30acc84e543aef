#!/usr/bin/env node
import { existsSync } from "node:fs";
import { CommanderError } from "commander";
import { AccuracyError, InputError } from "../core/errors.js";
import { printable } from "../core/words.js";
import { runProgram } from "./program.js";
import { GET_EXAMPLES, withFlags } from "./spelling.js";

// A reader that has seen enough, such as `head`, is no error.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") process.exit(0);
    if (stream === process.stdout) console.error(`ergodic: the output could not be written (${error.message}).`);
    process.exit(2);
  });
}

runProgram(process.argv.slice(2))
  .catch((error) => {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
    else if (error instanceof InputError || error instanceof AccuracyError) {
      console.error(`ergodic: ${printable(withFlags(error.message))}`);
      if (error.message.startsWith("examples/") && !existsSync("examples")) console.error(GET_EXAMPLES);
      process.exitCode = error instanceof InputError ? 2 : 3;
    } else throw error;
  })
  .then(leave);

/** A timer or a socket that a user's module left open must not keep the process alive. */
async function leave(): Promise<void> {
  for (const stream of [process.stdout, process.stderr])
    if (stream.writableLength > 0) await new Promise((flushed) => stream.write("", flushed));
  setTimeout(() => process.exit()).unref();
}
