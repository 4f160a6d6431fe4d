import type { Intake } from "../service/context";

// Bun writes `100 Continue` before it calls us, so the nearest thing to withholding it is to answer at once. The
// connection stays open, and Bun drops what still arrives: some clients read nothing until they have sent everything.

/** Bun closes such a connection with the answer, and a client that is still sending would never see why. */
function wouldMissAnswer({ headers }: Request): boolean {
  return /\bclose\b/i.test(headers.get("connection") ?? "") && headers.has("content-length") && !headers.has("expect");
}

/** Throws, with nothing written to disk, if the caller has no room for a form whose files hold at least `bytes`. */
export async function refuseEarly(request: Request, intake: Intake, bytes: number): Promise<void> {
  try {
    await intake.makeRoom(Math.max(1, bytes));
  } catch (error) {
    if (wouldMissAnswer(request)) await request.body?.pipeTo(new WritableStream()).catch(() => undefined);
    throw error;
  }
}
