// A link's fragment is `v=1&page=NAME&model=DATA`: JSON, then zlib, then base64url. Every later version must open it.
export const LINK_VERSION = 1;

/** Mail and chat programs cut longer links. */
const LONGEST_LINK = 16_000;

/** The fragment for a page's model, or `undefined` if it would be too long. */
export async function writeLink(page: string, stored: unknown): Promise<string | undefined> {
  if (stored === undefined) return undefined;
  const packed = await through(JSON.stringify(stored), new CompressionStream("deflate")).arrayBuffer();
  if (packed.byteLength > 0.75 * LONGEST_LINK) return undefined;
  const base64 = btoa(String.fromCharCode(...new Uint8Array(packed)));
  return `#v=${LINK_VERSION}&page=${page}&model=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** The stored model. zlib's checksum makes this throw for a link that was cut or changed. */
export async function readModel(data: string): Promise<unknown> {
  if (data.length > LONGEST_LINK) throw new RangeError("The link is too long.");
  const bytes = Uint8Array.from(atob(data.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
  return through(bytes, new DecompressionStream("deflate")).json();
}

function through(content: BlobPart, stream: GenericTransformStream): Response {
  return new Response(new Blob([content]).stream().pipeThrough(stream));
}
