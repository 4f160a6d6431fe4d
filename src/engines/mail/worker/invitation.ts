import type { Mail } from "./mail";

type Property = { parameters: string; value: string };

const DAY_MS = 86_400_000;

function propertyOf(event: string, name: string): Property | undefined {
  const [, parameters = "", value] = new RegExp(`^${name}(;(?:"[^"\\n]*"|[^":\\n])*)?:(.*)`, "im").exec(event) ?? [];
  return value === undefined ? undefined : { parameters, value: value.trim() };
}

/** A time keeps the zone that the sender named. `daysBack` applies only to a date that has no time. */
function timeOf(property: Property | undefined, daysBack = 0): string | undefined {
  if (!property) return undefined;
  const [, year, month, day, hour, minute] = /^(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d))?/.exec(property.value) ?? [];
  if (!year) return property.value;
  const midnight = Date.UTC(Number(year), Number(month) - 1, Number(day));
  const date = new Date(midnight - (hour ? 0 : daysBack * DAY_MS)).toUTCString().replace(" 00:00:00 GMT", "");
  if (!hour) return date;
  const [, quotedZone, plainZone] = /;TZID=(?:"([^"]*)"|([^;]*))/i.exec(property.parameters) ?? [];
  const zone = property.value.endsWith("Z") ? "GMT" : (quotedZone ?? plainZone ?? "");
  return `${date} ${hour}:${minute} ${zone}`.trim();
}

/** When and where the first event of an iCalendar text takes place. The body of an invitation often says neither. */
export function invitationHeaders(calendar: string): Mail["headers"] {
  const unfolded = calendar.replace(/\r?\n[ \t]/g, "");
  // The time zones that come before the event have a start of their own.
  const event = unfolded.split(/^(?:BEGIN|END):VEVENT/im, 2)[1] ?? "";
  const place = propertyOf(event, "LOCATION")?.value;
  return {
    Start: timeOf(propertyOf(event, "DTSTART")),
    // An event of whole days states the day after its last.
    End: timeOf(propertyOf(event, "DTEND"), 1),
    Repeats: propertyOf(event, "RRULE")?.value,
    Location: place?.replace(/\\(.)/g, (_, escaped) => (/n/i.test(escaped) ? " " : escaped)),
  };
}
