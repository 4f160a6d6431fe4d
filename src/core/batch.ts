import type { JobWithOutputs, StoredFile } from "./records";

// An account has one batch: the files on its Convert page, each with settings of its own.

/** The options are as they were typed, and are checked only when the file is ordered. They hold no password. */
export type ItemSettings = {
  target: string;
  preset: string;
  options: Record<string, string>;
  preserveMetadata: boolean;
};

/** Why an order was refused, and the key of the option to blame. */
export type ItemFault = { option?: string; message: string };

export type BatchItem = {
  accountId: string;
  /** Chosen by the page, so that an upload can be sent again. Ids sort in the order of the rows. */
  id: string;
  fileId: string;
  /** A "waiting" item has been ordered, and a limit keeps it out of the queue for now. */
  stage: "draft" | "waiting" | "queued";
  /** Rises each time the item goes back to its form. One round gives at most one conversion. */
  round: number;
  /** Null until something has been chosen. */
  settings: ItemSettings | null;
  /** The passwords as one encrypted map. They move to the conversion when it is queued. */
  secrets: string | null;
  /** The passwords that the item is to be converted with, even those that are no longer in `secrets`. */
  secretKeys: string[];
  fault: ItemFault | null;
  /** When a waiting item is tried next. It is null in the other stages. */
  runAt: number | null;
  /** Its latest conversion. */
  jobId: string | null;
};

export type ItemRound = Pick<BatchItem, "accountId" | "id" | "round">;

export type BatchEntry = { item: BatchItem; file: StoredFile; conversion: JobWithOutputs | undefined };

export type BatchStore = {
  /** Adds nothing if the id is taken, or if the batch has `limit` items. */
  add(item: BatchItem, limit: number): Promise<"added" | "exists" | "full">;
  /** In order. Without `ids`, the whole batch. */
  list(accountId: string, ids?: string[]): Promise<BatchEntry[]>;
  /**
   * Replaces each of these items with what `change` gives, in one transaction. An item that leaves the stage "queued"
   * has its conversion cancelled, unless that has ended.
   */
  change(accountId: string, ids: string[], change: (item: BatchItem) => BatchItem, now: number): Promise<void>;
  /** How many characters the settings and passwords of the account's items take, leaving out those with these ids. */
  lengthBeside(accountId: string, ids: string[]): Promise<number>;
  remove(accountId: string, ids: string[]): Promise<BatchItem[]>;
  /** The account's waiting items, in order. */
  waiting(accountId: string): Promise<BatchItem[]>;
  /** The accounts with a waiting item whose time has come, or is past `horizon`. */
  accountsDue(now: number, horizon: number): Promise<string[]>;
  /** Sets when all of the account's waiting items are tried next. */
  postpone(accountId: string, runAt: number): Promise<void>;
  /** Makes a draft of an item again, if it still waits in that round. */
  refuse(item: ItemRound, fault: ItemFault): Promise<void>;
};
