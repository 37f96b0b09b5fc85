// Keeps the hosted site working offline. Each visit first tries to fetch the whole release, and then all of its files
// come from the cache, so the page and the worker never come from different releases.

const scope = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const ROOT = scope.registration.scope;
// One origin can host several copies of the site.
const CACHE = `opscope ${ROOT}`;
const RELEASE = ["", "style.css", "page.js", "page_bg.wasm", "worker.js", "worker_bg.wasm"].map((name) => ROOT + name);

/**
 * Replaces all of the release's files or, if any cannot be fetched, none.
 * @returns {Promise<void>}
 */
async function refresh() {
  const cache = await caches.open(CACHE);
  await cache.addAll(RELEASE.map((address) => new Request(address, { cache: "no-cache" })));
}

/**
 * @param {Request} request
 * @param {string} address
 * @returns {Promise<Response>}
 */
async function releaseFile(request, address) {
  if (request.mode === "navigate") {
    // Offline, the last release serves.
    await refresh().catch(() => undefined);
  }
  return (await caches.match(address, { cacheName: CACHE, ignoreVary: true })) ?? fetch(request);
}

/**
 * A sample is kept once it has been opened.
 * @param {Request} request
 * @returns {Promise<Response>}
 */
async function sample(request) {
  const cache = await caches.open(CACHE);
  await cache.add(request).catch(() => undefined);
  return (await cache.match(request)) ?? fetch(request);
}

scope.addEventListener("install", (event) => event.waitUntil(refresh().then(() => scope.skipWaiting())));
scope.addEventListener("activate", (event) => event.waitUntil(scope.clients.claim()));

scope.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const address = origin + pathname.replace(/\/index\.html$/, "/");
  if (RELEASE.includes(address)) {
    event.respondWith(releaseFile(event.request, address));
  } else if (address.startsWith(`${ROOT}samples/`)) {
    event.respondWith(sample(event.request));
  }
});
