import { widened } from "../chain/entry-list.js";
import { InputError } from "../core/errors.js";
import { grouped } from "../core/words.js";
import { damaged, decoding } from "./reading.js";
import type { Source } from "./source.js";

const MEBIBYTE = 2 ** 20;

/** Tables shrink some tenfold when compressed, and only an endless run of one byte shrinks a thousandfold. */
const expansionLimit = (compressed: number) => Math.min(2047 * MEBIBYTE, 256 * MEBIBYTE + 100 * compressed);

export function gunzip(bytes: Uint8Array): Promise<Uint8Array> {
  // The last four bytes give the size, if the file is whole.
  const stated = bytes.subarray(-4).reduceRight((size, byte) => 256 * size + byte, 0);
  return decoding("gzip file", () => inflate([bytes], "gzip", stated, expansionLimit(bytes.length)));
}

/** The members of a zip file. One that is stored without compression stays a view into the file. */
export async function unzip(source: Source): Promise<Source[]> {
  const { Unzip, UnzipPassThrough } = await import("fflate");
  return decoding("zip file", async () => {
    const found: { name: string; compression: number; size: number; parts: Uint8Array[] }[] = [];
    const reader = new Unzip((member) => {
      const parts: Uint8Array[] = [];
      found.push({ name: member.name, compression: member.compression, size: member.originalSize ?? 0, parts });
      member.ondata = (error, part) => {
        if (error) throw error;
        if (part.length > 0) parts.push(part);
      };
      member.start();
    });
    // Deflated members are passed through too, for the platform's faster decoder.
    reader.register(Object.assign(class extends UnzipPassThrough {}, { compression: 8 }));
    reader.push(source.bytes, true);

    const members: Source[] = [];
    let allowance = expansionLimit(source.bytes.length);
    for (const { name, compression, size, parts } of found) {
      if (size > allowance) throw tooLarge(allowance);
      if (compression === 0 && parts.length > 1) throw damaged("zip file", "a member is in pieces");
      const isStored = compression === 0 || parts.length === 0;
      const bytes = isStored ? (parts[0] ?? new Uint8Array()) : await inflate(parts, "deflate-raw", size, allowance);
      members.push({ name, bytes, disposable: source.disposable || !isStored });
      allowance -= bytes.length;
    }
    return members;
  });
}

async function inflate(parts: Uint8Array[], format: CompressionFormat, stated: number, limit: number) {
  const input = new ReadableStream({
    start(stream) {
      for (const part of parts) stream.enqueue(part);
      stream.close();
    },
  });
  const reader = input.pipeThrough(new DecompressionStream(format)).getReader();
  let bytes = new Uint8Array(Math.min(stated, limit));
  let length = 0;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const needed = length + chunk.value.length;
    if (needed > limit) {
      await reader.cancel();
      throw tooLarge(limit);
    }
    if (needed > bytes.length) bytes = widened(bytes, Math.min(2 * needed, limit));
    bytes.set(chunk.value, length);
    length = needed;
  }
  return bytes.subarray(0, length);
}

function tooLarge(limit: number): InputError {
  const problem = `The file expands past the limit of ${grouped(Math.round(limit / MEBIBYTE))} MiB for its size.`;
  return new InputError("too-large", problem, "If it is a model, unpack it first, or save it as a sparse matrix.");
}
