import { resultResponse } from "./answer";
import type { Exchange } from "./exchange";
import { receiveForm } from "./receive";
import type { Route } from "./route";
import { runOrder } from "./run-order";

/** The whole of a form route: read the form, make the order, run it and answer. */
export async function handleForm(exchange: Exchange, route: Route): Promise<Response> {
  const form = await receiveForm(exchange);
  const order = route.order(form);
  const result = await runOrder(exchange, order, [exchange.request.signal, exchange.closing]);
  return resultResponse(exchange, result);
}
