import { WAIT_SECONDS } from "../../../catalog/options/web";
import { CONSOLE_KINDS } from "../../../catalog/options/web-requests";
import { SECOND_MS } from "../../../core/units";
import { readBoolean, readChoice, readDurationMs, readText, refuse } from "../fields";
import { type Form, type FromField, from, type OrderStep } from "../route";
import { cookiesOption, ignoredDomainsOption, readObjects, readTexts, statusesOption } from "./requests";

const MESSAGE_TYPES: readonly string[] = CONSOLE_KINDS.filter((kind) => kind !== "exception");

function networkWait(form: Form): string {
  const skipsIdle = readBoolean(form, "skipNetworkIdleEvent") ?? true;
  const skipsAlmostIdle = readBoolean(form, "skipNetworkAlmostIdleEvent") ?? true;
  if (!skipsIdle) return "idle";
  return skipsAlmostIdle ? "brief" : "almost_idle";
}

function delay(form: Form): FromField {
  const seconds = Math.max(0, readDurationMs(form, "waitDelay") ?? 0) / SECOND_MS;
  if (seconds > WAIT_SECONDS.max) refuse("waitDelay", `must be at most ${WAIT_SECONDS.max}s`);
  return from("waitDelay", seconds || undefined);
}

function mediaFeatures(form: Form): FromField {
  const field = "emulatedMediaFeatures";
  const features = readObjects(form, field).flatMap(({ name, value }) => {
    const isFeature = [name, value].every((word) => typeof word === "string" && /^[\w-]*$/.test(word)) && name;
    if (!isFeature) refuse(field, "must list objects with a name and a value, such as prefers-color-scheme and dark");
    // An empty value asks for the browser's own.
    return value ? `${name}: ${value}` : [];
  });
  return from(field, features.join() || undefined);
}

function consoleCheck(form: Form): FromField {
  const field = "failOnConsoleMessageTypes";
  const types = readTexts(form, field);
  if (!types.every((type) => MESSAGE_TYPES.includes(type))) refuse(field, `may list only ${MESSAGE_TYPES.join(", ")}`);
  if (!readBoolean(form, "failOnConsoleExceptions")) return from(field, types.join() || undefined);
  const fields = types.length > 0 ? `failOnConsoleExceptions or ${field}` : "failOnConsoleExceptions";
  return from(fields, ["exception", ...types].join());
}

/** The fields that all six routes share. */
export function loadingOptions(form: Form): OrderStep["options"] {
  const text = (field: string): FromField => from(field, readText(form, field));
  const flag = (field: string): FromField => from(field, readBoolean(form, field));
  return {
    javascript: true,
    allow_blank: true,
    transparent: flag("omitBackground"),
    media: from("emulatedMediaType", readChoice(form, "emulatedMediaType", ["screen", "print"])),
    media_features: mediaFeatures(form),
    wait_for_network: networkWait(form),
    wait_seconds: delay(form),
    wait_until: text("waitForExpression"),
    wait_for: text("waitForSelector"),
    user_agent: text("userAgent"),
    cookies: cookiesOption(form),
    fail_on_resource_status: statusesOption(form, "failOnResourceHttpStatusCodes"),
    ignore_status_of: ignoredDomainsOption(form),
    fail_on_missing: flag("failOnResourceLoadingFailed"),
    fail_on_console: consoleCheck(form),
  };
}
