import { S3Client, S3ServiceException } from "@aws-sdk/client-s3";
import { ConvertdError, errnoOf } from "../core/errors";
import { SECOND_MS } from "../core/units";
import { diskFailure, isDiskFull, missingObject, unavailable } from "./failures";

export type S3Settings = {
  /** Empty for Amazon's own endpoint. */
  endpoint: string;
  bucket: string;
  access_key: string;
  secret_key: string;
  /** Empty unless the keys are temporary. */
  session_token: string;
  region: string;
  /** The store's address as clients see it; empty when it is `endpoint`. */
  public_endpoint: string;
  path_style: boolean;
};

export const DEFAULT_REGION = "us-east-1";

/** Names every setting that the SDK would otherwise seek in the environment, in `~/.aws` or from a metadata service. */
export function createClient(settings: S3Settings, endpoint: string): S3Client {
  const agent = { keepAlive: true, maxSockets: 256 };
  return new S3Client({
    ...(endpoint ? { endpoint } : {}),
    ignoreConfiguredEndpointUrls: true,
    region: settings.region || DEFAULT_REGION,
    credentials: {
      accessKeyId: settings.access_key,
      secretAccessKey: settings.secret_key,
      sessionToken: settings.session_token || undefined,
    },
    forcePathStyle: settings.path_style,
    // Otherwise a presigned URL carries the checksum of an empty body.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    defaultsMode: "standard",
    retryMode: "standard",
    maxAttempts: 3,
    useArnRegion: false,
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    disableS3ExpressSessionAuth: true,
    authSchemePreference: ["sigv4"],
    sigv4aSigningRegionSet: ["*"],
    userAgentAppId: "convertd",
    expectContinueHeader: false,
    requestHandler: { httpAgent: agent, httpsAgent: agent },
    // Without a logger the SDK writes to the console; its failures reach our log as causes.
    logger: { debug() {}, info() {}, warn() {}, error() {} },
  });
}

export function isS3Error(error: unknown, ...names: string[]): boolean {
  return error instanceof S3ServiceException && names.includes(error.name);
}

/** Resolves to null when the store refuses with one of the named errors. */
export async function nullOn<T>(call: Promise<T>, ...names: string[]): Promise<T | null> {
  try {
    return await call;
  } catch (error) {
    if (isS3Error(error, ...names)) return null;
    throw error;
  }
}

/** Whether the store's policy or nature forbids the request, so that asking again would not help. */
export function isRefusal(error: unknown): boolean {
  // MinIO answers InvalidRequest for a locked version, and Amazon for a missing checksum.
  const names = ["AccessDenied", "InvalidRequest", "MissingContentMD5", "MethodNotAllowed", "NotImplemented"];
  return isS3Error(error, ...names);
}

/** Limits how long the store may be silent. A whole transfer has no limit, since it may rightly take an hour. */
export type IdleTimeout = {
  /** Options for `send`. */
  options: { abortSignal: AbortSignal };
  /** Starts the wait afresh. */
  restart(): void;
  /** Stops the clock, while the delay is ours or once the work is over. */
  pause(): void;
  /** What to throw for an error of the work. */
  explain(error: unknown): unknown;
};

/** Runs work under an idle timeout, and explains its errors. */
export type WithTimeout = <T>(work: (timeout: IdleTimeout) => Promise<T>, signal?: AbortSignal) => Promise<T>;

export function startIdleTimeout(timeoutSeconds: number, signal?: AbortSignal): IdleTimeout {
  const silence = new AbortController();
  let timer: Timer | undefined;
  const timeout: IdleTimeout = {
    options: { abortSignal: signal ? AbortSignal.any([signal, silence.signal]) : silence.signal },
    restart() {
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), timeoutSeconds * SECOND_MS).unref();
    },
    pause: () => clearTimeout(timer),
    explain(error) {
      if (signal?.aborted) return signal.reason;
      if (silence.signal.aborted) return unavailable(`The S3 store did not answer for ${timeoutSeconds} s.`, error);
      return storeFailure(error);
    },
  };
  timeout.restart();
  return timeout;
}

function storeFailure(error: unknown): ConvertdError {
  if (error instanceof ConvertdError) return error;
  if (isDiskFull(error)) return diskFailure(error);
  if (isS3Error(error, "NoSuchKey")) return missingObject();
  if (!(error instanceof S3ServiceException)) {
    return unavailable(`The S3 store cannot be reached (${errnoOf(error) ?? "no valid answer"}).`, error);
  }
  const status = error.$metadata.httpStatusCode;
  return unavailable(`The S3 store refused the request (${status} ${error.name}).${adviceFor(error)}`, error);
}

function adviceFor({ name, $metadata }: S3ServiceException): string {
  if (name.includes("Token")) return " Check storage.s3.session_token, which may have expired.";
  if ($metadata.httpStatusCode !== 403) return "";
  return " Check storage.s3.access_key and secret_key, any session_token, and their rights to the bucket.";
}
