import { Type } from "@sinclair/typebox";
import { Conversion, FileRecord } from "../api/schemas";

export const ITEM_ID = /^[0-9a-z-]{1,40}$/;

/** The most items that one request may name. */
const MOST_ITEMS = 100;

const ItemId = Type.String({ pattern: ITEM_ID.source, expected: "up to 40 small letters, digits and hyphens" });
const Name = Type.String({ maxLength: 40 });
const OptionKey = Type.String({ pattern: "^[a-z][a-z0-9_]{0,39}$" });
const OptionText = Type.String({ maxLength: 65_536 });
const closed = { additionalProperties: false };

const Settings = Type.Object(
  {
    target: Name,
    preset: Name,
    options: Type.Record(OptionKey, OptionText, { ...closed, maxProperties: 200 }),
    preserve_metadata: Type.Boolean(),
  },
  closed,
);

export const ItemChange = Type.Object(
  {
    id: ItemId,
    round: Type.Integer({ minimum: 0, maximum: 1_000_000 }),
    settings: Settings,
    secrets: Type.Record(OptionKey, Type.Union([OptionText, Type.Null()]), { ...closed, maxProperties: 20 }),
    order: Type.Boolean(),
  },
  closed,
);

export const BatchChanges = Type.Object(
  {
    items: Type.Optional(Type.Array(ItemChange, { maxItems: MOST_ITEMS })),
    remove: Type.Optional(Type.Array(ItemId, { maxItems: MOST_ITEMS })),
  },
  closed,
);

export const BatchQuery = Type.Object({
  ids: Type.Optional(
    Type.String({
      pattern: `^[0-9a-z-]{1,40}(,[0-9a-z-]{1,40}){0,${MOST_ITEMS - 1}}$`,
      expected: `up to ${MOST_ITEMS} ids, separated by commas`,
    }),
  ),
});

export const BatchItem = Type.Object({
  id: ItemId,
  stage: Type.Union([Type.Literal("draft"), Type.Literal("waiting"), Type.Literal("queued")]),
  round: Type.Integer(),
  file: FileRecord,
  settings: Type.Union([Settings, Type.Null()]),
  /** The keys of the item's passwords, and of those among them that the server no longer has. */
  secrets: Type.Array(Type.String()),
  missing_secrets: Type.Array(Type.String()),
  fault: Type.Union([Type.Object({ option: Type.Optional(Type.String()), message: Type.String() }), Type.Null()]),
  conversion: Type.Union([Conversion, Type.Null()]),
});

export const Batch = Type.Object({ items: Type.Array(BatchItem) });
