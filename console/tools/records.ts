import type { Static } from "@sinclair/typebox";
import type * as schemas from "../../src/http/api/schemas";

export type Job = Static<typeof schemas.Job>;
export type Operations = Static<typeof schemas.OperationList>["operations"];

/** A step as the API takes and shows it. */
export type ApiStep = { op: string; [option: string]: unknown };

/** `passwords` holds the paths of those that each run must give, such as "steps[1].password". */
export type Recipe = { id: string; name: string; steps: ApiStep[]; passwords: string[]; updated_at: string };
