import type { LogFields } from "../request-log";
import type { Identity } from "./caller";

/** One request to a form route, from a caller who has been let in. */
export type Exchange = Identity & {
  request: Request;
  /** The request's `Gotenberg-Trace`, or one that we made. */
  trace: string;
  /** A scratch folder for the form's files and the result. It is removed when the exchange ends. */
  folder: string;
  logFields: LogFields;
  /** Aborts when the server stops and its grace is over. */
  closing: AbortSignal;
  /** For an answer that may take longer than the server's idle timeout. */
  liftIdleTimeout(): void;
  /** Lets work go on after the answer. The folder stays until it has ended, and a server that stops waits for it. */
  continueWith(work: Promise<unknown>): void;
};
