/** A table for the generated docs. It is padded as Biome pads it, so that formatting a page leaves it current. */
export function markdownTable(heading: string[], cells: string[][]): string {
  const rows = cells.map((row) => row.map((cell) => cell.replace(/(?<!\\)\|/g, "\\|")));
  const widths = heading.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column]?.length ?? 0)));
  return [heading, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |\n`)
    .join("");
}
