const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** Version 7, so that ids sort by age and new rows land at the end of an index. */
export function newId(): string {
  return Bun.randomUUIDv7();
}

/** An id in its stored spelling, or null if the text cannot be one. */
export function parseId(text: string): string | null {
  const id = text.toLowerCase();
  return UUID.test(id) ? id : null;
}
