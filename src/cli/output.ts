import { printable } from "../core/spelling";

export { printable };

export function printTable(header: string[], rows: string[][]): void {
  const lines = [header, ...rows].map((cells) => cells.map(printable));
  const widths = header.map((_, column) =>
    lines.reduce((width, cells) => Math.max(width, cells[column]?.length ?? 0), 0),
  );
  for (const cells of lines) {
    console.log(
      cells
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    );
  }
}

export function timeOrDash(time: number | null): string {
  return time === null ? "-" : new Date(time).toISOString();
}
