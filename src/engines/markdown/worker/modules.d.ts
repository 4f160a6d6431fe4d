// Imported `with { type: "file" }`, which embeds the file and gives its path.
declare module "temml/dist/*" {
  const path: string;
  export default path;
}

declare module "*.woff2" {
  const path: string;
  export default path;
}

declare module "markdown-it-footnote" {
  export default function footnotes(parser: import("markdown-it").MarkdownIt): void;
}
