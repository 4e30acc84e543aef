// What users can call, read from the code: the commands from their values, and the library from its types.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { API, isUnionType, SignatureKind } from "typescript/sync";
import { entryPoints } from "./library.js";

const root = fileURLToPath(new URL("..", import.meta.url));

/** The commands whose function goes by another name. `null` says that no one function does the command's work. */
const FUNCTIONS = {
  attribute: ["ergodic/attribution", "attribute"],
  cohort: ["ergodic/schedule", "cohort"],
  convert: null,
  "credit defaults": ["ergodic", "defaultTable"],
  "credit matrix": null,
  diagnose: ["ergodic/mcmc", "diagnose"],
  flatten: ["ergodic/schedule", "flatten"],
  mcmc: ["ergodic/mcmc", "sample"],
  "mdp chain": ["ergodic/mdp", "policyChain"],
  "mdp infer-reward": ["ergodic/mdp", "inferReward"],
  metropolis: ["ergodic/mcmc", "metropolisChain"],
  perfect: ["ergodic/mcmc", "perfect"],
  plot: ["ergodic/report", "plot"],
  segment: ["ergodic/field", "segment"],
  unroll: ["ergodic/hmm", "unroll"],
};

/** Where fields are declared that go without saying: `onProgress`, and the insides of the models that are handed on whole. */
const PROGRESS = /src\/core\/progress\.ts$/;
const MODEL_PARTS = /src\/(chain|mdp|text|field|schedule)\/model\.ts$/;

/** The entry point and the name of a command's function: `hit` is `hit`, and `hmm fit` is `fit` of `ergodic/hmm`. */
function functionOf(name) {
  if (name in FUNCTIONS) return FUNCTIONS[name];
  const [first, second = first] = name.split(" ");
  return [`ergodic/${first}` in entryPoints ? `ergodic/${first}` : "ergodic", second];
}

/** Each command's value, with its `name`, all its `flags`, and the function that it `calls`. */
export async function readCommands() {
  // From here, the bundle finds the packages that it imports.
  mkdirSync(join(root, "node_modules/.cache"), { recursive: true });
  const folder = mkdtempSync(join(root, "node_modules/.cache/commands-"));
  try {
    const outfile = join(folder, "commands.mjs");
    await build({
      stdin: {
        contents: 'export * from "./src/commands/index.ts"; export * from "./src/cli/flags.ts";',
        resolveDir: root,
      },
      outfile,
      bundle: true,
      format: "esm",
      platform: "node",
      target: "es2023",
      packages: "external",
      loader: { ".wasm": "empty" },
    });
    const { commands, flagsOf } = await import(pathToFileURL(outfile));
    const all = [];
    for (const [name, load] of commands) {
      const command = (await load()).default;
      all.push({ ...command, name, flags: flagsOf(command), calls: functionOf(name) });
    }
    return all;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/**
 * Each export, with its `entry`, `name`, `doc` and `isType`. A function also has its `parameters`, the type that it
 * `returns`, and the fields of its `options` and of its `result`, over all its overloads.
 */
export function readLibrary() {
  const api = new API({ cwd: root });
  try {
    const [{ checker }] = api.createSnapshot({ openProjects: [join(root, "tsconfig.json")] }).getProjects();
    return Object.entries(entryPoints).flatMap(([entry, file]) =>
      checker.getExportsOfModule(checker.getSymbolOfSourceFile(join(root, file))).map((alias) => {
        const [{ name }, symbol] = [alias, checker.getAliasedSymbol(alias)];
        if (isTypeOnly(alias.declarations[0].resolve()))
          return { entry, name, isType: true, doc: docOf(checker, symbol) };
        return { entry, name, ...described(checker, symbol) };
      }),
    );
  } finally {
    api.close();
  }
}

const docOf = (checker, symbol) => checker.getDocumentationCommentOfSymbol(symbol).replace(/\s+/g, " ").trim();
const isTypeOnly = (specifier) => specifier.isTypeOnly || specifier.parent.parent.isTypeOnly;

function described(checker, symbol) {
  const textOf = (type) => checker.typeToString(type).replace(/<ArrayBufferLike>|, any, any(?=>)/g, "");
  const fieldsOf = (types, leftOut) => {
    const objects = types
      .map((type) => checker.getNonNullableType(type))
      .flatMap((type) => (isUnionType(type) ? type.getTypes() : [type]))
      .map((type) => checker.getPropertiesOfType(type))
      // Strings, arrays and the like have the properties of the language, and none of ours.
      .filter((all) => !all.some(({ name }) => name === "valueOf" || name.startsWith("__@")));
    const fields = new Map();
    for (const field of objects.flat()) {
      const [{ path, index } = {}] = field.declarations;
      if (fields.has(field.name) || leftOut.test(path)) continue;
      const type = textOf(checker.getTypeOfSymbol(field)).replace(/ \| undefined$/, "");
      fields.set(field.name, { name: field.name, type, doc: docOf(checker, field), declared: `${path} ${index}` });
    }
    return [...fields.values()];
  };
  const signatures = checker.getSignaturesOfType(checker.getTypeOfSymbol(symbol), SignatureKind.Call);
  if (signatures.length === 0) return { doc: docOf(checker, symbol) };
  const returned = signatures.map((signature) => signature.getReturnType());
  // A parameter that is taken apart where it is declared goes by its type.
  const nameOf = (parameter) => {
    if (!/^(__\d+|given)$/.test(parameter.name)) return parameter.name;
    const type = textOf(checker.getTypeOfSymbol(parameter)).replace(/^(readonly |Pick<)/, "");
    if (/Options|^\{.*\?:/.test(type)) return "options";
    return /^\w+/.exec(type)?.[0].replace(/^./, (first) => first.toLowerCase()) ?? "result";
  };
  const options = signatures.flatMap((each) => each.getParameters()).filter((each) => nameOf(each) === "options");
  return {
    doc: docOf(checker, symbol),
    parameters: signatures[0].getParameters().map(nameOf),
    returns: [...new Set(returned.map(textOf))].join(" | "),
    options: fieldsOf(
      options.map((each) => checker.getTypeOfSymbol(each)),
      PROGRESS,
    ),
    result: fieldsOf(
      returned.map((type) => checker.getAwaitedType(type) ?? type),
      MODEL_PARTS,
    ),
  };
}
