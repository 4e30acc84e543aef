import {
  asObserved,
  type Observations,
  type Observed,
  type SeenNumbers,
  type SeenSymbols,
} from "../../core/observations.js";
import type { Arena } from "../../kernels/arena.js";
import { type Emission, isNumeric } from "../emission.js";
import type { EmitterMaker } from "./emitter.js";
import { givenEmitters } from "./given.js";
import { numberEmitters } from "./numbers.js";
import { symbolEmitters } from "./symbols.js";

/** What an emission takes. One of the user's own takes either. */
export function kindSeenBy({ kind }: Pick<Emission, "kind">): Observed["kind"] | undefined {
  return kind === "custom" ? undefined : kind === "categorical" || kind === "words" ? "symbols" : "numbers";
}

export function observedBy(emission: Pick<Emission, "kind">, data: Observations): Observed {
  return asObserved(data, kindSeenBy(emission), emission.kind === "given");
}

/** Checks the observations against emissions `like` this one, and copies them in. */
export function emittersFor(arena: Arena, seen: Observed, like: Emission, size: number): EmitterMaker {
  if (isNumeric(like)) return numberEmitters(arena, seen as SeenNumbers, like, size);
  if (like.kind === "custom" || like.kind === "given") return givenEmitters(arena, seen, like, size);
  return symbolEmitters(arena, seen as SeenSymbols, like, size);
}
