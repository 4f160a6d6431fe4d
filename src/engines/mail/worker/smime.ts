import { type AsnType, Constructed, fromBER, OctetString } from "asn1js";
import { ConvertdError } from "../../../core/errors";
import { EncryptedMail, type Reading } from "./mail";

/** The object identifier 1.2.840.113549.1.7.2, with which signed data starts. */
const SIGNED_DATA = Buffer.from("06092a864886f70d010702", "hex");
/** The way from ContentInfo through SignedData and EncapsulatedContentInfo to the content (RFC 5652). */
const PATH_TO_CONTENT = [1, 0, 2, 1, 0];

export function warnOfSignature({ warn }: Reading): void {
  warn("signature_broken", "The mail is signed. Its signature was not checked, and does not hold for the result.");
}

/** The MIME message inside an smime.p7m, which is either signed or encrypted. */
export function signedContent(bytes: Buffer, reading: Reading): Buffer {
  if (!bytes.subarray(0, 32).includes(SIGNED_DATA)) throw new EncryptedMail("S/MIME");
  // The content may come in pieces of a thousand bytes, each of which is a node.
  const limits = { maxContentLength: bytes.length, maxNodes: 10_000 + bytes.length / 500 };
  let node: AsnType | undefined = fromBER(bytes, limits).result;
  for (const position of PATH_TO_CONTENT)
    node = node instanceof Constructed ? node.valueBlock.value[position] : undefined;
  if (!(node instanceof OctetString)) throw new ConvertdError("corrupt_input", "The mail's signed content is damaged.");
  warnOfSignature(reading);
  return Buffer.from(node.getValue());
}
