import type { FormatId } from "../../catalog/formats";
import type { Probe } from "./probe";
import { formatsSignedBy, hasMark } from "./signatures";

// Office formats whose first bytes are not a mark alone.

const DBF = { month: 2, day: 3, headerBytes: 8, recordBytes: 10, firstField: 32, fieldBytes: 32, typeInField: 11 };
/** The versions of dBASE, FoxBASE, FoxPro and Clipper, with and without memos. */
const DBF_VERSIONS = [0x03, 0x04, 0x05, 0x30, 0x31, 0x32, 0x43, 0x63, 0x83, 0x8b, 0x8c, 0x8e, 0xb3, 0xcb, 0xe5, 0xf5];
/** dBASE 7 names its language before its fields, which are longer too. */
const DBF_7 = { versions: [0x04, 0x8c], firstField: 68, typeInField: 32 };

function isDbf(head: Buffer): boolean {
  if (head.length <= DBF.firstField + DBF.fieldBytes || !DBF_VERSIONS.includes(head.readUInt8(0))) return false;
  if (head.readUInt8(DBF.month) > 12 || head.readUInt8(DBF.day) > 31) return false;
  if (head.readUInt16LE(DBF.headerBytes) <= DBF.firstField + DBF.fieldBytes) return false;
  if (head.readUInt16LE(DBF.recordBytes) < 2) return false;
  const layouts = DBF_7.versions.includes(head.readUInt8(0)) ? [DBF, DBF_7] : [DBF];
  return layouts.some(({ firstField, typeInField }) => {
    const field = head.toString("latin1", firstField, firstField + typeInField + 1);
    const name = field.slice(0, typeInField);
    return /^[!-\xff]/.test(name) && name.includes("\0") && /[BCDFGILMNOPQTVWY@+]/.test(field.charAt(typeInField));
  });
}

export function officeHeaderType(probe: Probe): FormatId | undefined {
  const { head } = probe;
  if (hasMark(head, "\x01\0\0\0") && hasMark(head, " EMF", 40)) return "emf";
  // WordPerfect's pictures and macros start with the same mark, and name another kind of file after it.
  if (hasMark(head, "\xffWPC") && (hasMark(head, "\x0a", 9) || hasMark(head, "\x2c", 9))) return "wpd";
  // Works for DOS has a mark of two bytes, which is too little alone.
  if (probe.claimed("wps") && hasMark(head, "\x01\xfe")) return "wps";
  // A long table is nearly all text, and stays text for a client that calls it so.
  if (isDbf(head) && !probe.claimed(...formatsSignedBy("text"))) return "dbf";
  return undefined;
}
