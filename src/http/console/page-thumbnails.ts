import { Type } from "@sinclair/typebox";
import { parseOption } from "../../catalog/options/accept";
import { INPUT_PASSWORD } from "../../catalog/options/passwords";
import { ownFile } from "../../service/files";
import { Text } from "../api/schemas/values";
import { type Endpoint, endpoint } from "../endpoint";

const MOST_AT_ONCE = 24;
const LAST_PAGE = 9_999_999;

const Wanted = Type.Object(
  {
    first: Type.Integer({ minimum: 1, maximum: LAST_PAGE, expected: "a page's number, from 1" }),
    count: Type.Integer({ minimum: 1, maximum: MOST_AT_ONCE, expected: `a whole number from 1 to ${MOST_AT_ONCE}` }),
    password: Type.Optional(Text),
  },
  { additionalProperties: false },
);

/** It is a POST so that a file's password stays out of the address, and so out of logs. */
export const PAGE_THUMBNAILS: Endpoint = endpoint({
  method: "POST",
  path: "/files/:id/pages",
  operation: "drawPages",
  summary: "How many pages a file has as a PDF, and small pictures of some of them",
  body: Wanted,
  status: 200,
  errors: [
    "not_found",
    "password_required",
    "wrong_password",
    "corrupt_input",
    "unsupported_input",
    "malware_detected",
  ],
  async handle({ context, caller, id, body, request, liftIdleTimeout }) {
    const file = await ownFile(context, caller, id);
    if (body.password !== undefined) parseOption({ ...INPUT_PASSWORD, key: "password" }, body.password);
    liftIdleTimeout();
    const { total, pictures } = await context.drawThumbnails({ ...body, file, signal: request.signal });
    return { total, pictures: pictures.map((picture) => picture.toString("base64")) };
  },
});
