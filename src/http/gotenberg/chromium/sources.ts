import { readText, refuse, required } from "../fields";
import { documents, requiredDocumentNamed, requiredDocuments } from "../files";
import { type Form, from, type OrderFile, type OrderStep } from "../route";
import { headersOption, statusesOption } from "./requests";

/** The page of a route: the step that opens it, its files, and the options that only it needs. */
export type Source = { op: string; input: OrderFile; assets: OrderFile[]; options: OrderStep["options"] };

const PAGE = "index.html";

function fromHtml(form: Form): Source {
  const page = requiredDocumentNamed(form, PAGE);
  const assets = documents(form).filter(({ name }) => name !== PAGE);
  // An uploaded page has no status, but a bad value is refused all the same.
  statusesOption(form, "failOnHttpStatusCodes");
  const options = { request_headers: headersOption(form) };
  return { op: "convert", input: { file: page }, assets: assets.map((file) => ({ file })), options };
}

function fromMarkdown(form: Form): Source {
  const source = fromHtml(form);
  requiredDocuments(form, [".md"]);
  return { ...source, options: { ...source.options, markdown_template: true } };
}

function percentDecoded(text: string): Buffer {
  const bytes = text.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Buffer.from(bytes, "latin1");
}

/** The address is stored as the job's input, so a password in it moves to a header, which is kept secret. */
function takeLogin(url: URL): string | undefined {
  if (!url.username && !url.password) return undefined;
  const login = percentDecoded(`${url.username}:${url.password}`);
  url.username = "";
  url.password = "";
  return `Basic ${login.toString("base64")}`;
}

function fromUrl(form: Form): Source {
  const url = URL.parse(required("url", readText(form, "url")));
  if (!url || !["http:", "https:"].includes(url.protocol)) refuse("url", "must be an http or https address");
  const authorization = takeLogin(url);
  const { value: statuses = "400-599" } = statusesOption(form, "failOnHttpStatusCodes");
  return {
    op: "browse",
    input: { content: url.href, name: "page.txt", field: "url" },
    assets: documents(form).map((file) => ({ file })),
    options: {
      request_headers: headersOption(form, authorization),
      fail_on_status: from("failOnHttpStatusCodes", statuses),
    },
  };
}

/** By the last word of the routes' paths. */
export const SOURCES = { url: fromUrl, html: fromHtml, markdown: fromMarkdown };
