function paeth(left: number, above: number, corner: number): number {
  const fromLeft = Math.abs(above - corner);
  const fromAbove = Math.abs(left - corner);
  const fromCorner = Math.abs(left + above - 2 * corner);
  if (fromLeft <= fromAbove && fromLeft <= fromCorner) return left;
  return fromAbove <= fromCorner ? above : corner;
}

/** Undoes PNG's row filters, which PDF calls predictors. Undefined if a row names an unknown one. */
export function undoPngPredictor(data: Buffer, rowBytes: number, pixelBytes: number): Buffer | undefined {
  const rows = Math.floor(data.length / (rowBytes + 1));
  const plain = Buffer.alloc(rows * rowBytes);
  for (let row = 0; row < rows; row++) {
    const method = data[row * (rowBytes + 1)] ?? 0;
    if (method > 4) return undefined;
    for (let column = 0, at = row * rowBytes; column < rowBytes; column++, at++) {
      const left = column < pixelBytes ? 0 : (plain[at - pixelBytes] ?? 0);
      const above = row === 0 ? 0 : (plain[at - rowBytes] ?? 0);
      let predicted = 0;
      if (method === 1) predicted = left;
      else if (method === 2) predicted = above;
      else if (method === 3) predicted = (left + above) >> 1;
      else if (method === 4) {
        const corner = row === 0 || column < pixelBytes ? 0 : (plain[at - rowBytes - pixelBytes] ?? 0);
        predicted = paeth(left, above, corner);
      }
      plain[at] = (data[at + row + 1] ?? 0) + predicted;
    }
  }
  return plain;
}
