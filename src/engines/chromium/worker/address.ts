import { ConvertdError } from "../../../core/errors";
import { readMarkup } from "../../../readers/page";

const MAX_FILE_BYTES = 64 * 1024;

function notAnAddress(): ConvertdError {
  return new ConvertdError("unsupported_input", "The file must hold one address that starts with http:// or https://.");
}

/** The text is one address, or a Windows Internet shortcut. An error never repeats it, since it may hold a token. */
export function addressIn(text: string): URL {
  const isShortcut = /^\[InternetShortcut\]/im.test(text);
  const line = (isShortcut ? (/^URL=(.*)/im.exec(text)?.[1] ?? "") : text).trim();
  const url = /^https?:\/\/[^\r\n]+$/i.test(line) ? URL.parse(line) : null;
  if (!url) throw notAnAddress();
  if (url.username || url.password) {
    throw new ConvertdError("unsupported_input", "The address holds a user name. Send it in request_headers instead.");
  }
  return url;
}

export async function readAddress(path: string): Promise<URL> {
  if (Bun.file(path).size > MAX_FILE_BYTES) throw notAnAddress();
  return addressIn(await readMarkup(path));
}
