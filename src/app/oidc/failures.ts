import { AuthorizationResponseError, ResponseBodyError, WWWAuthenticateChallengeError } from "openid-client";
import { quoted } from "../../core/spelling";

type OAuthError = { error?: string; error_description?: string };

/** What the provider said, if it refused in the standard's own terms. */
export function refusalIn(error: unknown): OAuthError | undefined {
  if (error instanceof ResponseBodyError || error instanceof AuthorizationResponseError) return error;
  return error instanceof WWWAuthenticateChallengeError ? (error.cause[0]?.parameters ?? {}) : undefined;
}

/** For the operator. The library's errors carry tokens and claims, so only their messages are kept. */
export function describeFailure(error: unknown): string {
  const refusal = refusalIn(error);
  if (refusal) {
    const words = [refusal.error ?? "unauthorized", refusal.error_description].filter((text) => text !== undefined);
    return `the provider refused with ${words.map((text) => quoted(String(text))).join(": ")}`;
  }
  if (!(error instanceof Error)) return String(error);
  if (error.cause instanceof Response) return `${error.message} (status ${error.cause.status})`;
  // A parser's message quotes the text that it could not read.
  const hasBetterCause = error.cause instanceof Error && !(error.cause instanceof SyntaxError);
  return hasBetterCause ? describeFailure(error.cause) : error.message;
}
