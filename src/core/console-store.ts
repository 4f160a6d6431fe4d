import type { Account, AuditEntry, Job } from "./records";

/** A console session, a one-time link to set a password, or one that signs in without. */
export type Ticket = { hash: string; accountId: string; kind: "session" | "link" | "sign_in_link"; expiresAt: number };

export type PasswordChange = {
  accountId: string;
  /** Null leaves the account without a password. */
  hash: string | null;
  /** The ticket that allows the change. If it is gone, nothing happens. */
  using?: string;
  /** The one ticket that the account has afterwards. */
  next: Ticket;
  entry?: AuditEntry;
};

export type LoginStore = {
  passwordHash(accountId: string): Promise<string | undefined>;
  /** Also ends every session and link of the account. */
  changePassword(change: PasswordChange): Promise<boolean>;
  /** False if the password has changed since it was checked. */
  openSession(session: Ticket, checkedHash: string): Promise<boolean>;
  /** For a session or a link that rests on no password. */
  addTicket(ticket: Ticket, entry?: AuditEntry): Promise<void>;
  /** Uses up a link for a session. False if the link is gone. */
  exchange(linkHash: string, session: Ticket, entry: AuditEntry): Promise<boolean>;
  /** Also ends the account's links. */
  endSessions(accountId: string, entry: AuditEntry): Promise<void>;
  holder(hash: string, kind: Ticket["kind"], now: number): Promise<Account | undefined>;
  drop(hash: string): Promise<void>;
};

/** A job as an admin sees it. One that came through Gotenberg's port has no inputs once it has ended. */
export type OwnedJob = {
  job: Job;
  account: string;
  /** The size of all its inputs, or null if one has been deleted. */
  inputBytes: number | null;
};

/** Why a node's files are not scanned, and why its engines have no sandbox. Null where all is well. */
export type Weaknesses = { unscanned: string | null; unsandboxed: string | null };

export type WeakNode = Weaknesses & { id: string; name: string; seenAt: number };

export type WeakNodeStore = {
  /** Also forgets the nodes that were last seen before `staleBefore`. */
  report(node: WeakNode, staleBefore: number): Promise<void>;
  withdraw(id: string): Promise<void>;
  seenSince(time: number): Promise<WeakNode[]>;
};

/** What the admin's pages show, across all accounts. */
export type OverviewStore = {
  /** Running ones first, then oldest first. */
  unfinished(limit: number, accountId?: string): Promise<OwnedJob[]>;
  /** The last to fail comes first. */
  failures(limit: number): Promise<OwnedJob[]>;
  /** How many ended in each step of time, by outcome. Both times are multiples of 150 seconds. */
  endings(
    since: number,
    stepMs: number,
  ): Promise<{ step: number; status: string; errorCode: string | null; count: number }[]>;
  storedBytes(accountId: string): Promise<number>;
};
