import { stepName } from "../wording/step-names";
import type { Operations } from "./records";

/** How the console presents an operation. The fields themselves come from the operation's declaration. */
export type Tool = {
  op: string;
  /** The options that are shown at once. The others are under "More options". */
  main: string[];
  /** What a new step starts with. */
  values?: Record<string, string>;
  /** What the thumbnails of its pages are for. */
  picks?: "choose" | "cut" | "arrange";
  /** The option that names a file to upload, such as a watermark's picture. */
  asset?: string;
  /** Only for one with a link of its own: a few words on it, and its icon's path. */
  link?: { blurb: string; icon: string };
};

export const TOOLS: Tool[] = [
  {
    op: "merge",
    main: ["bookmarks"],
    link: { blurb: "Join files into one PDF", icon: "M6 4v3l6 6v7M18 4v3l-6 6M9 17l3 3 3-3" },
  },
  {
    op: "split",
    main: ["every", "ranges", "at_bookmarks"],
    picks: "cut",
    link: { blurb: "Cut a PDF into parts", icon: "M6 9V4h12v5M6 15v5h12v-5M3 12h3m3 0h2m2 0h2m3 0h3" },
  },
  {
    op: "pages",
    main: ["page_range"],
    values: { page_range: "1-" },
    picks: "arrange",
    link: { blurb: "Order, turn and drop pages", icon: "M4 4h6v7H4zM14 4h6v7h-6zM4 14h6v6H4zM14 17h6m-3-3 3 3-3 3" },
  },
  {
    op: "compress",
    main: ["level", "max_mb"],
    link: { blurb: "Make a PDF smaller", icon: "M4 12h16M12 3v6M9 6l3 3 3-3M12 21v-6m-3 3 3-3 3 3" },
  },
  {
    op: "ocr",
    main: ["languages", "mode", "auto_rotate"],
    link: { blurb: "Find the text in a scan", icon: "M10 4a6 6 0 1 0 0 12 6 6 0 0 0 0-12zM14.5 14.5 20 20" },
  },
  {
    op: "pdfa",
    main: ["level"],
    link: { blurb: "For long-term keeping", icon: "M3 5h18v4H3zM5 9v10h14V9M10 13h4" },
  },
  {
    op: "watermark",
    main: ["text", "image", "opacity", "position", "page_range"],
    picks: "choose",
    asset: "image",
    link: { blurb: "Put text or a logo on pages", icon: "M12 3c4 5 6 8 6 11a6 6 0 0 1-12 0c0-3 2-6 6-11z" },
  },
  {
    op: "page_numbers",
    main: ["format", "start", "digits", "position", "page_range"],
    picks: "choose",
    link: { blurb: "Page or Bates numbers", icon: "M10 4 8 20M16 4l-2 16M5 9h15M4 15h15" },
  },
  {
    op: "encrypt",
    main: ["password", "allow_print", "allow_copy", "allow_edit"],
    link: { blurb: "Lock with a password", icon: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3" },
  },
  { op: "rotate", main: ["angle", "page_range"], values: { angle: "90" }, picks: "choose" },
  { op: "flatten", main: [] },
  { op: "metadata", main: ["title", "author", "subject", "keywords"] },
  { op: "pdfua", main: ["language", "strict"] },
];

/** A recipe that was made through the API may hold any operation. */
export function toolFor(op: string): Tool {
  return TOOLS.find((tool) => tool.op === op) ?? { op, main: [] };
}

export function chainTitle(steps: { op: string }[]): string {
  return steps.map(({ op }) => stepName(op)).join(" → ");
}

/** Why this account cannot use an operation on this server, in a few words and in full. */
export function obstacleTo(op: string, operations: Operations): { label: string; message: string } | undefined {
  const title = stepName(op);
  const offered = operations[op];
  if (!offered) {
    const message = `${title} needs an engine that is not installed on this server.`;
    return { label: "Not installed", message };
  }
  // The server leaves out the options that the tier lacks.
  if (op === "encrypt" && !offered.options.some(({ secret }) => secret)) {
    return { label: "Needs the Pro tier", message: `${title} needs the Pro or Max tier.` };
  }
  return undefined;
}
