import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { FORMATS } from "../../src/catalog/formats";
import { fileSource } from "../../src/core/file-source";
import { tempDir } from "../support/folders";
import { mimeMail, mimePart, multipart, outlookMessage } from "../support/mail";
import { detectorRig } from "../type/rig";

const { detectType } = await detectorRig();

const UNKNOWN = "application/octet-stream";
const related = multipart("related", mimePart("text/html", "<p>words</p>"));
const CONTENTS = {
  mail: mimeMail(mimePart("text/plain", "words")),
  "mail with pictures": mimeMail(related),
  "mail from an mbox": `From ann@example.org Mon Nov  2 10:00:00 2026\n${mimeMail("\nwords")}`,
  memo: "From: Ann\nTo: All staff\nDate: Monday\nSubject: Parking\n\nThe car park is closed.\n",
  note: "Dear Bob,\nFrom: Ann\nMessage-ID: 1\n",
  "saved page": `From: <Saved by Blink>\nSubject: Page\nMIME-Version: 1.0\n${related}`,
  message: outlookMessage({ subject: "Report" }),
};

test.each([
  ["mail", "a.eml", "message/rfc822", "eml"],
  ["mail", "a.eml", "text/plain", "eml"],
  ["mail", "a.eml", "application/msword", "eml"],
  ["mail", "a", UNKNOWN, "eml"],
  ["mail", "a.txt", UNKNOWN, "txt"],
  ["mail", "a", "text/plain", "txt"],
  ["mail", "a.eml", "text/markdown", "md"],
  ["mail with pictures", "a", "message/rfc822", "eml"],
  ["mail with pictures", "a", "application/msword", "txt"],
  ["mail from an mbox", "a.eml", UNKNOWN, "eml"],
  ["mail from an mbox", "inbox", UNKNOWN, "txt"],
  ["memo", "memo", UNKNOWN, "txt"],
  ["note", "a.eml", UNKNOWN, "txt"],
  ["saved page", "a", "message/rfc822", "mhtml"],
  ["message", "a", UNKNOWN, "msg"],
  ["message", "a.msg", "application/vnd.ms-outlook", "msg"],
  ["message", "a.msg", "application/x-ole-storage", "msg"],
  ["message", "a.msg", "application/msword", "msg"],
])("a %s named %s and declared as %s is %s", async (kind, name, declared, format) => {
  const path = join(tempDir(), name);
  writeFileSync(path, CONTENTS[kind]);
  const found = await detectType(fileSource(path, Bun.file(path).size), declared, name);
  expect(found).toEqual({ mime: FORMATS[format].mime, matches: true });
});
