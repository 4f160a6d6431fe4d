// HEIC stores each unit of HEVC after its length. A bare HEVC stream has a start code before each instead.

const START_CODE = Buffer.from([0, 0, 1]);
/** Where the fields lie in an `hvcC` box. */
const CONFIGURATION = { lengthSize: 21, listCount: 22, lists: 23 };
const SEQUENCE_PARAMETERS = 33;
/** The slices of a picture that needs no other. */
const SLICES = [19, 20];
/** Delimiters, filler and notes, which do not change the pixels. */
const ASIDES = [35, 38, 39, 40];

const typeOf = (unit: Buffer): number => (unit[0] ?? 0) >> 1;
const startsPicture = (slice: Buffer): boolean => (slice[2] ?? 0) >= 0x80;

/** The unit whose length is at `at`, unless it is cut off or would be read as two in a stream. */
function unitAt(bytes: Buffer, at: number, lengthSize: number): Buffer | undefined {
  const start = at + lengthSize;
  if (start > bytes.length) return undefined;
  const end = start + bytes.readUIntBE(at, lengthSize);
  const unit = bytes.subarray(start, end);
  return end > bytes.length || unit.length < 2 || unit.includes(START_CODE) ? undefined : unit;
}

function parameterSets(configuration: Buffer): Buffer[] | undefined {
  const units: Buffer[] = [];
  let at = CONFIGURATION.lists;
  for (let list = 0; list < (configuration[CONFIGURATION.listCount] ?? 0); list++) {
    if (at + 3 > configuration.length) return undefined;
    const count = configuration.readUInt16BE(at + 1);
    at += 3;
    for (let index = 0; index < count; index++) {
      const unit = unitAt(configuration, at, 2);
      if (!unit) return undefined;
      units.push(unit);
      at += 2 + unit.length;
    }
  }
  // With a second set, the tiles could differ in size or depth.
  return units.filter((unit) => typeOf(unit) === SEQUENCE_PARAMETERS).length === 1 ? units : undefined;
}

function slicesOf(picture: Buffer, lengthSize: number): Buffer[] | undefined {
  const slices: Buffer[] = [];
  for (let at = 0; at < picture.length; ) {
    const unit = unitAt(picture, at, lengthSize);
    if (!unit) return undefined;
    at += lengthSize + unit.length;
    if (ASIDES.includes(typeOf(unit))) continue;
    const isFirst = slices.length === 0;
    if (!SLICES.includes(typeOf(unit)) || startsPicture(unit) !== isFirst) return undefined;
    slices.push(unit);
  }
  return slices.length > 0 ? slices : undefined;
}

/** The pictures as the frames of one video. Undefined unless each is exactly one frame, coded as `configuration` says. */
export function asHevcStream(configuration: Buffer, pictures: readonly Buffer[]): Buffer | undefined {
  const lengthSize = ((configuration[CONFIGURATION.lengthSize] ?? 0) & 3) + 1;
  const groups = [parameterSets(configuration), ...pictures.map((picture) => slicesOf(picture, lengthSize))];
  if (!groups.every((units) => units !== undefined)) return undefined;
  return Buffer.concat(groups.flat().flatMap((unit) => [START_CODE, unit]));
}
