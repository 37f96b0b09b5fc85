// Unpacks a saved report and starts the page, which finds its files in `window.opscopeEmbedded`.

/** @typedef {{assets: [name: string, type: string][], files: string[], state: string}} Manifest */

/**
 * Decodes one embedded file, and removes its text from the document.
 * @param {string} part
 * @param {string} type
 * @returns {Promise<Blob>}
 */
async function unpack(part, type) {
  const chunks = [];
  for (const element of document.querySelectorAll(`script[data-part="${part}"]`)) {
    chunks.push(await (await fetch(`data:;base64,${element.textContent}`)).arrayBuffer());
    element.remove();
  }
  const inflated = new Blob(chunks).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Blob([await new Response(inflated).arrayBuffer()], { type });
}

const statusLine = /** @type {HTMLElement} */ (document.getElementById("status"));
try {
  /** @type {Manifest} */
  const manifest = JSON.parse(document.getElementById("manifest")?.textContent ?? "");
  /** @type {Record<string, string>} */
  const assets = {};
  for (const [index, [name, type]] of manifest.assets.entries()) {
    assets[name] = URL.createObjectURL(await unpack(`asset-${index}`, type));
  }
  const files = [];
  for (const [index, name] of manifest.files.entries()) {
    files.push(new File([await unpack(`file-${index}`, "")], name));
  }
  Object.assign(window, { opscopeEmbedded: { assets, files, state: manifest.state } });

  const style = document.createElement("style");
  style.textContent = await (await fetch(assets["style.css"])).text();
  document.head.append(style);
  const page = await import(assets["page.js"]);
  await page.default({ module_or_path: await (await fetch(assets["page_bg.wasm"])).arrayBuffer() });
  statusLine.remove();
} catch (error) {
  statusLine.role = "alert";
  statusLine.textContent = `This report cannot be opened: ${error}`;
}

export {};
