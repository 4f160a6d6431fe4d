import type { Static } from "@sinclair/typebox";
import type * as schemas from "../../src/http/api/schemas";
import type * as batch from "../../src/http/console/batch-schemas";

export type Conversion = Static<typeof schemas.Conversion>;
export type Option = Static<typeof schemas.OptionDescriptor>;
export type Target = Static<typeof schemas.TargetEntry>;
export type Matrix = Static<typeof schemas.FormatMatrix>["formats"];
export type Batch = Static<typeof batch.Batch>;
export type StoredItem = Static<typeof batch.BatchItem>;
export type ItemChange = Static<typeof batch.ItemChange>;
export type Settings = ItemChange["settings"];
