import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { ConvertdError } from "./errors";
import type { OptionValues } from "./records";

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** A separate key for each use of the instance's secret. */
export function deriveKey(instanceSecret: string, purpose: string): Uint8Array {
  return new Uint8Array(hkdfSync("sha256", instanceSecret, "", `convertd ${purpose}`, 32));
}

export function webhookSecret(instanceSecret: string, accountId: string): string {
  return `whsec_${deriveKey(instanceSecret, `webhooks ${accountId}`).toBase64()}`;
}

/** Encrypts a job's passwords so that they open only for that job. */
export type Vault = {
  seal(secrets: OptionValues, jobId: string): string;
  open(sealed: string, jobId: string): OptionValues;
  /** A hash from which no password in the text can be guessed. */
  fingerprint(text: string): string;
};

export function createVault(instanceSecret: string): Vault {
  const key = deriveKey(instanceSecret, "passwords");
  const hashKey = deriveKey(instanceSecret, "fingerprints");
  return {
    fingerprint: (text) => new Bun.CryptoHasher("sha256", hashKey).update(text).digest("hex"),

    seal(secrets, jobId) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(Buffer.from(jobId));
      const body = Buffer.concat([cipher.update(JSON.stringify(secrets)), cipher.final()]);
      return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64");
    },

    open(sealed, jobId) {
      const bytes = Buffer.from(sealed, "base64");
      try {
        const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, NONCE_BYTES))
          .setAAD(Buffer.from(jobId))
          .setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
        const body = bytes.subarray(NONCE_BYTES + TAG_BYTES);
        return JSON.parse(Buffer.concat([decipher.update(body), decipher.final()]).toString());
      } catch {
        const message = "The server's secret has changed, so the stored password cannot be read. Send it again.";
        throw new ConvertdError("password_required", message);
      }
    },
  };
}
