import { resultResponse } from "./answer";
import { withDownloads } from "./download-from";
import type { Exchange } from "./exchange";
import { receiveForm } from "./receive";
import type { Route } from "./route";
import { runOrder } from "./run-order";
import { answerLater } from "./webhook";
import { readWebhook } from "./webhook-headers";

/** The whole of a form route: read the form, make the order, run it and answer. */
export async function handleForm(exchange: Exchange, route: Route): Promise<Response> {
  const webhook = readWebhook(exchange.request.headers, exchange.context.policy.webhooks.allowed_hosts);
  const form = await withDownloads(exchange, await receiveForm(exchange));
  if (webhook) return answerLater(exchange, route, form, webhook);
  const order = route.order(form);
  const result = await runOrder(exchange, order, [exchange.request.signal, exchange.closing]);
  return resultResponse(exchange, result);
}
