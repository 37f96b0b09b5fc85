// The built site, served on loopback under a subpath, in a Chromium that may reach nothing else.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createReadStream, existsSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const SUBPATH = "/some/where/";
/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };
const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** @param {string} program */
export function onPath(program) {
  return execFileSync("sh", ["-c", 'command -v "$0"', program], { encoding: "utf8" }).trim();
}

export function launch() {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath("chromium"), args: FLAGS });
}

/** Serves a folder. `overrides` maps a file's name to other content, or to a function that answers for it. */
export async function serve(folder = join(ROOT, "dist")) {
  assert.ok(existsSync(join(folder, "index.html")), "build the site first: ./run build");
  const overrides = new Map();
  const server = createServer((request, response) => {
    const path = normalize(decodeURIComponent(new URL(request.url ?? "", "http://127.0.0.1").pathname));
    const name = path.slice(SUBPATH.length) || "index.html";
    const file = join(folder, name);
    const headers = { "content-type": TYPES[extname(name)] ?? "application/octet-stream" };
    if (typeof overrides.get(name) === "function") return overrides.get(name)(request, response);
    if (overrides.has(name)) return response.writeHead(200, headers).end(overrides.get(name));
    if (!path.startsWith(SUBPATH) || !existsSync(file) || !statSync(file).isFile()) return response.writeHead(404).end();
    createReadStream(file).pipe(response.writeHead(200, headers));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${port}${SUBPATH}`, overrides, close };
}
