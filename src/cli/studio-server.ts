import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, extname } from "node:path";
import { InputError } from "../core/errors.js";
import type { Source } from "../io/source.js";

/** A fixed port lets a link made on one computer open on another. */
const USUAL_PORT = 7431;

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
};

interface Served {
  bytes: Uint8Array;
  headers: Record<string, string>;
}

/** Serves the built workbench, and `source` with its `.lab`, to this computer alone. Gives the address to open. */
export async function serveStudio(
  source: Source | undefined,
  port: number | undefined,
  first?: string,
): Promise<string> {
  // All that can be asked for is read now, so no request ever names a path on the disk.
  const files = builtFiles();
  // Other users of the computer can reach the port too, but cannot guess this.
  const key = crypto.randomUUID();
  if (source) files.set(`/file/${key}`, asDownload(source));
  const labels = source && /\.tra(\.gz)?$/i.test(source.name) && (await source.beside?.(".lab"));
  if (labels) files.set(`/file/${key}/lab`, asDownload(labels));

  const page = files.get("/index.html") as Served;
  const policy = /Content-Security-Policy"\s+content="([^"]+)"/.exec(String(page.bytes))?.[1];
  const headers = {
    "Content-Security-Policy": `${policy}; frame-ancestors 'none'`,
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
  };
  const server = createServer((request, response) => {
    const path = request.url?.split("?")[0] ?? "";
    const file = path === "/" ? page : files.get(path);
    // A site that points its own name at this computer sends that name.
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(request.headers.host ?? "")) response.writeHead(403, headers).end();
    else if (request.method !== "GET" && request.method !== "HEAD") response.writeHead(405, headers).end();
    else if (!file) response.writeHead(404, headers).end();
    else response.writeHead(200, { ...headers, ...file.headers }).end(file.bytes);
  });
  await listen(server, port ?? USUAL_PORT).catch((error) => {
    if (port === undefined) return listen(server, 0);
    throw new InputError(
      "bad-option",
      `Port ${port} cannot be used (${error.code}).`,
      "Give another `port`, or 0 for any.",
    );
  });
  const fields = [source && `open=${key}`, labels && "lab", first && `page=${first}`].filter(Boolean);
  const fragment = fields.length > 0 ? `#${fields.join("&")}` : "";
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/${fragment}`;
}

function builtFiles(): Map<string, Served> {
  const folder = new URL("studio/", import.meta.url);
  return new Map(
    readdirSync(folder).map((name) => [
      `/${name}`,
      {
        bytes: readFileSync(new URL(name, folder)),
        headers: { "Content-Type": TYPES[extname(name)] ?? TYPES[".txt"] },
      },
    ]),
  );
}

function asDownload({ name, bytes }: Source): Served {
  return {
    bytes,
    headers: { "Content-Type": "application/octet-stream", "File-Name": encodeURIComponent(basename(name)) },
  };
}

function listen(server: Server, port: number): Promise<unknown> {
  return once(server.listen(port, "127.0.0.1"), "listening");
}
