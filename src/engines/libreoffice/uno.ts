import { ConvertdError } from "../../core/errors";
import type { WarmWorker } from "../../system/warm-worker";

/** An object inside LibreOffice. It is valid until the job ends. */
export type UnoObject = { ref: number };

/** Structs come back as plain objects, and enums as their names. */
export type Uno = {
  desktop: UnoObject;
  serviceManager: UnoObject;
  files: UnoObject;
  call<Result = UnoObject>(target: UnoObject, method: string, ...args: unknown[]): Promise<Result>;
  /** Calls a method that returns a string of any length, and keeps only the first of each character. */
  distinct(target: UnoObject, method: string): Promise<string>;
  get<Result = UnoObject>(target: UnoObject, name: string): Promise<Result>;
  set(target: UnoObject, name: string, value: unknown): Promise<void>;
  /** Lets go of every object that this job was given. */
  forget(): Promise<void>;
};

type Answer = { value: unknown } | { exception: string; message: string };

/** The bridge's answer is one line of bounded length. */
const MAX_DISTINCT = 65_536;

// How arguments that JSON has no word for are written.
export const properties = (values: Record<string, unknown>): unknown => ({ properties: values });
export const struct = (name: string, fields: Record<string, unknown>): unknown => ({ struct: name, fields });
export const enumValue = (name: string, value: string): unknown => ({ enum: name, value });
export const typed = (type: string, value: unknown): unknown => ({ type, value });

/** The UNO exception behind an error, as opposed to a crash or an abort. */
export function unoException(error: unknown): { exception: string; message: string } | undefined {
  const cause = error instanceof ConvertdError ? error.cause : undefined;
  return typeof cause === "object" && cause !== null && "exception" in cause
    ? (cause as { exception: string; message: string })
    : undefined;
}

/** Calls must follow one another: the bridge answers one at a time. */
export function unoOver(worker: WarmWorker): Uno {
  async function send<Result>(request: Record<string, unknown>): Promise<Result> {
    const answer = await worker.call<Answer>(request);
    if ("value" in answer) return answer.value as Result;
    throw new ConvertdError("engine_failed", `LibreOffice failed with ${answer.exception}.`, {
      cause: { ...answer, call: request.call ?? request.get ?? request.set },
    });
  }
  return {
    desktop: { ref: 0 },
    serviceManager: { ref: 1 },
    files: { ref: 2 },
    call: (target, method, ...args) => send({ target: target.ref, call: method, args }),
    distinct: (target, method) => send({ target: target.ref, call: method, args: [], distinct: MAX_DISTINCT }),
    get: (target, name) => send({ target: target.ref, get: name }),
    set: (target, name, value) => send({ target: target.ref, set: name, value }),
    forget: () => send({ forget: 3 }),
  };
}

/** The members of a collection that has `createEnumeration`. */
export async function* enumerated(uno: Uno, collection: UnoObject): AsyncGenerator<UnoObject> {
  const members = await uno.call(collection, "createEnumeration");
  while (await uno.call<boolean>(members, "hasMoreElements")) yield await uno.call(members, "nextElement");
}

/** The members of a collection that has `getByIndex`. */
export async function* indexed(uno: Uno, collection: UnoObject): AsyncGenerator<UnoObject> {
  const count = await uno.call<number>(collection, "getCount");
  for (let index = 0; index < count; index++) yield await uno.call(collection, "getByIndex", index);
}
