// sRGB and its grey as ICC profiles of version 2, which is the only one that PDF/A-1 allows.

const HEADER_LENGTH = 128;
const VERSION_2_1 = 0x0210_0000;
const CURVE_POINTS = 256;
const D50 = [0.9642, 1, 0.8249];
const PRIMARIES = { r: [0.43607, 0.22249, 0.01392], g: [0.38515, 0.71687, 0.09708], b: [0.14307, 0.06061, 0.7141] };

const words = (...numbers: number[]): Buffer => Buffer.from(Uint32Array.from(numbers).buffer).swap32();
const fixedPoint = (numbers: number[]): Buffer => words(...numbers.map((number) => Math.round(number * 65_536)));

function tag(type: string, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat([Buffer.from(type), words(0), ...parts]);
  return Buffer.concat([content, Buffer.alloc(-content.length & 3)]);
}

function curve(): Buffer {
  const points = Uint16Array.from({ length: CURVE_POINTS }, (_, at) => {
    const level = at / (CURVE_POINTS - 1);
    return Math.round(65_535 * (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4));
  });
  return tag("curv", words(CURVE_POINTS), Buffer.from(points.buffer).swap16());
}

export function standardProfile(colour: "rgb" | "grey"): Buffer {
  const colourTags = Object.entries(PRIMARIES).flatMap(([letter, xyz]): [string, Buffer][] => [
    [`${letter}XYZ`, tag("XYZ ", fixedPoint(xyz))],
    [`${letter}TRC`, curve()],
  ]);
  const tags: [string, Buffer][] = [
    // The description's two other encodings are left empty.
    ["desc", tag("desc", words(5), Buffer.from("sRGB\0"), Buffer.alloc(78))],
    ["cprt", tag("text", Buffer.from("No copyright\0"))],
    ["wtpt", tag("XYZ ", fixedPoint(D50))],
    ...(colour === "rgb" ? colourTags : [["kTRC", curve()] as [string, Buffer]]),
  ];
  const table = [words(tags.length)];
  let end = HEADER_LENGTH + 4 + tags.length * 12;
  for (const [name, content] of tags) {
    table.push(Buffer.from(name), words(end, content.length));
    end += content.length;
  }
  const header = Buffer.alloc(HEADER_LENGTH);
  header.set(words(end, 0, VERSION_2_1));
  header.write(`mntr${colour === "rgb" ? "RGB " : "GRAY"}XYZ `, 12);
  header.write("acsp", 36);
  header.set(fixedPoint(D50), 68);
  return Buffer.concat([header, ...table, ...tags.map(([, content]) => content)]);
}
