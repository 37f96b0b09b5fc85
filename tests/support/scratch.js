// Files on disk that last as long as one test.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { crc32 } from "node:zlib";

/** Returns a function that gives a path in a new folder, and writes any content there. */
export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "opscope-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return (name, content) => {
    const path = join(folder, name);
    if (content !== undefined) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
    }
    return path;
  };
}

const numbers = (bytes, ...values) => Buffer.concat(values.map((value) => Buffer.from(Uint32Array.of(value).buffer, 0, bytes)));

/** A zip whose files are stored as they are. */
export function zip(files) {
  const [entries, list] = [[], []];
  for (const { name, buffer } of files) {
    const shared = Buffer.concat([numbers(2, 20, 0, 0, 0, 0), numbers(4, crc32(buffer), buffer.length, buffer.length), numbers(2, name.length, 0)]);
    list.push(numbers(4, 0x02014b50), numbers(2, 20), shared, numbers(2, 0, 0, 0), numbers(4, 0, Buffer.concat(entries).length), Buffer.from(name));
    entries.push(numbers(4, 0x04034b50), shared, Buffer.from(name), buffer);
  }
  const [content, listed] = [Buffer.concat(entries), Buffer.concat(list)];
  const end = [numbers(4, 0x06054b50), numbers(2, 0, 0, files.length, files.length), numbers(4, listed.length, content.length), numbers(2, 0)];
  return Buffer.concat([content, listed, ...end]);
}
