import { readFileSync } from "node:fs";
import { Chromiumly } from "chromiumly";
import { inputPath } from "../support/folders";
import { startService } from "../support/service";
import { freePort } from "../support/tools";

/** A form's file, from text or bytes. */
export const file = (name, content, type = "application/octet-stream") => new File([content], name, { type });

/** A form's file from test/inputs. */
export const sample = (name, as = name) => file(as, readFileSync(inputPath(name)));

/** A list repeats its field, a File is sent as a file, and any other object as JSON. */
export function formOf(fields) {
  const form = new FormData();
  for (const [name, given] of Object.entries(fields)) {
    for (const value of [given].flat()) {
      const isJson = typeof value === "object" && !(value instanceof Blob);
      form.append(name, isJson ? JSON.stringify(value) : value);
    }
  }
  return form;
}

/**
 * The built executable with Gotenberg's port open, which runs requests with no key as `account`. The other settings
 * are those of `startService`, such as `toml` and `env`. It also points chromiumly at the port.
 */
export async function startGotenberg({ account = "admin", toml = "", ...settings } = {}) {
  const address = `127.0.0.1:${freePort()}`;
  const section = `[gotenberg]\nlisten = "${address}"\naccount = "${account}"\n`;
  const service = await startService({ ...settings, toml: section + toml });
  const url = `http://${address}`;
  const port = {
    url,
    service,
    /** chromiumly has one address for the whole process, so a file that uses two servers calls this to switch. */
    use() {
      Chromiumly.configure({ endpoint: url });
      return port;
    },
    /** Posts a form with plain fetch, as in `post("/forms/pdfengines/rotate", { files: [pdf], rotateAngle: 90 })`. */
    post: (path, fields, headers = {}, init = {}) =>
      fetch(url + path, { method: "POST", body: formOf(fields), headers, ...init }),
    /** As `post`, and gives the bytes of an answer that must be a 200. */
    async bytes(path, fields, headers) {
      const response = await port.post(path, fields, headers);
      if (response.status !== 200) throw new Error(`${path}: ${response.status} ${await response.text()}`);
      return Buffer.from(await response.arrayBuffer());
    },
    /** As `post`, and gives the status and the text, as in "400 The form field …". */
    async refusal(path, fields, headers) {
      const response = await port.post(path, fields, headers);
      return `${response.status} ${response.ok ? "" : await response.text()}`;
    },
    [Symbol.asyncDispose]: () => service[Symbol.asyncDispose](),
  };
  return port.use();
}

let shared = null;

/** One server for the tests that add no config, and neither stop it nor count its files. Call it in `beforeAll`. */
export async function sharedGotenberg() {
  shared ??= startGotenberg();
  return (await shared).use();
}
