/** The text of an HTML file, with `root` put before the relative addresses of its scripts, styles and icon. */
export async function pageWithRoot(path: string, root: string): Promise<string> {
  const html = await Bun.file(path).text();
  return html.replace(/\b(?:href|src)="(?!data:)/g, (start) => start + Bun.escapeHTML(root));
}
