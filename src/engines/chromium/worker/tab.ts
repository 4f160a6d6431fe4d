import type { CDPSession, Protocol } from "puppeteer-core";
import { ConvertdError } from "../../../core/errors";

export type PausedRequest = Protocol.Fetch.RequestPausedEvent;

/** `cookies` are the values of Set-Cookie, the one header that cannot be joined into a line. */
export type Answer = { status: number; headers: Record<string, string>; cookies?: string[]; body: Buffer };

/** Without an answer, the request fails. */
export type Responder = (request: PausedRequest) => Promise<Answer | undefined>;

/** One job's page, in a browser context of its own, which holds its cookies, storage and cache in memory. */
export type Tab = {
  session: CDPSession;
  frameId: string;
  /** Rejects if the page's process dies. */
  crashed: Promise<never>;
  answerWith(responder: Responder): void;
  /** Discards the context with all that it holds. */
  close(): Promise<void>;
};

/** A command fails when its page has gone or no longer wants the answer, which harms nothing. */
const ignore = (): undefined => undefined;

async function respond(browser: CDPSession, request: PausedRequest, responder: Responder): Promise<void> {
  const { requestId } = request;
  const answer = await responder(request).catch(ignore);
  // After any other reason, Chromium would show its error page in a frame.
  const refuse = (): Promise<void> => browser.send("Fetch.failRequest", { requestId, errorReason: "Aborted" });
  if (!answer) return refuse();
  await browser
    .send("Fetch.fulfillRequest", {
      requestId,
      responseCode: answer.status,
      // Chromium refuses a status for which it knows no phrase, unless it is given one.
      responsePhrase: "Answered",
      responseHeaders: [
        ...Object.entries(answer.headers).map(([name, value]) => ({ name, value })),
        ...(answer.cookies ?? []).map((value) => ({ name: "Set-Cookie", value })),
      ],
      body: answer.body.toString("base64"),
    })
    .catch(refuse);
}

export async function openTab(browser: CDPSession): Promise<Tab> {
  const { browserContextId } = await browser.send("Target.createBrowserContext");
  const { targetId } = await browser.send("Target.createTarget", { url: "about:blank", browserContextId });
  const { sessionId } = await browser.send("Target.attachToTarget", { targetId, flatten: true });
  const session = browser.connection()?.session(sessionId);
  if (!session) throw new ConvertdError("engine_failed", "Chromium did not open a page.");

  let responder: Responder = async () => undefined;
  const onRequest = (request: PausedRequest): void => void respond(browser, request, responder).catch(ignore);
  browser.on("Fetch.requestPaused", onRequest);

  session.on("Page.javascriptDialogOpening", () => {
    session.send("Page.handleJavaScriptDialog", { accept: false }).catch(ignore);
  });
  const crash = Promise.withResolvers<never>();
  crash.promise.catch(ignore);
  session.on("Inspector.targetCrashed", () => {
    const message = "The page crashed the browser, most likely because it needs more memory than one page may have.";
    crash.reject(new ConvertdError("limit_exceeded", message));
  });
  await Promise.all([
    browser.send("Browser.setDownloadBehavior", { behavior: "deny", browserContextId }),
    session.send("Page.enable"),
    session.send("Log.enable"),
    session.send("Inspector.enable"),
  ]);

  return {
    session,
    frameId: targetId,
    crashed: crash.promise,
    answerWith(next) {
      responder = next;
    },
    async close() {
      responder = async () => undefined;
      await browser.send("Target.disposeBrowserContext", { browserContextId });
      browser.off("Fetch.requestPaused", onRequest);
    },
  };
}
