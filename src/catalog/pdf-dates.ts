// A PDF spells a date in two ways, and ExifTool in a third.

/** `zone` is "Z", such as "-04:00", or "" for a local time. `time` is "" for a whole day. */
export type PdfDate = { day: string; time: string; zone: string };

const DATE =
  /^(?:D:)?(\d{4})(?:[-:]?(\d\d)(?:[-:]?(\d\d)(?:[T ]?(\d\d)(?::?(\d\d)(?::?(\d\d)(?:\.\d+)?)?)?)?)?)?(?:(Z)[0']*|([-+](?:[01]\d|2[0-3]))[':]?([0-5]\d)?'?)?$/;

/** Reads D:20240305091532Z, 2024-03-05T09:15:32Z and 2024:03:05 09:15:32Z. */
export function readDate(text: string): PdfDate | undefined {
  const [, year, month = "01", day = "01", hour, minute = "00", second = "00", utc, zoneHours, zoneMinutes = "00"] =
    DATE.exec(text.trim()) ?? [];
  const date = {
    day: `${year}-${month}-${day}`,
    time: hour ? `${hour}:${minute}:${second}` : "",
    zone: hour ? (utc ?? (zoneHours ? `${zoneHours}:${zoneMinutes}` : "")) : "",
  };
  const instant = new Date(`${date.day}T${date.time || "00:00:00"}Z`);
  const exists = !Number.isNaN(instant.getTime()) && instant.toISOString().startsWith(date.day);
  return exists ? date : undefined;
}

/** A PDF/A validator compares the two written forms as instants, so both get a time and a zone. */
export function asXmpDate({ day, time, zone }: PdfDate): string {
  return `${day}T${time || "00:00:00"}${zone || "Z"}`;
}

export function asInfoDate({ day, time, zone }: PdfDate): string {
  const digits = `${day}${time || "00:00:00"}`.replace(/\D/g, "");
  return `D:${digits}${zone.includes(":") ? `${zone.replace(":", "'")}'` : "Z"}`;
}

export function asExifDate({ day, time, zone }: PdfDate): string {
  return `${day.replaceAll("-", ":")} ${time}${zone}`.trim();
}
