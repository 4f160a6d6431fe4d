import { nameDecoder } from "../name-encodings";
import { option } from "./spec";

export const NAME_ENCODING = option({
  key: "name_encoding",
  label: "Name encoding",
  group: "Archive",
  help: "The encoding of the names in an old archive. Default: UTF-8 if valid, else detected from all the names.",
  type: "string",
  check: (value) => (nameDecoder(value) ? undefined : "an encoding such as utf-8, cp437, cp866, cp932, cp1252 or gbk"),
});
