import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { FAMILIES } from "../../src/core/families";
import { STATUSES } from "../files/outcome";
import { Field } from "../ui";

const TYPING_MS = 250;
const LONGEST_NAME = 255;

export type Filters = { name: string; status: string; worker_type: string };

export const NO_FILTERS: Filters = { name: "", status: "", worker_type: "" };

/** An address may have been edited by hand, so a value that the form does not offer is left out. */
export function filtersOf(query: URLSearchParams): Filters {
  const oneOf = (key: string, values: readonly string[]): string => values.find((one) => one === query.get(key)) ?? "";
  return {
    name: query.get("name")?.slice(0, LONGEST_NAME) ?? "",
    status: oneOf("status", Object.keys(STATUSES)),
    worker_type: oneOf("worker_type", FAMILIES),
  };
}

export function queryOf(values: Record<string, string>): string {
  return new URLSearchParams(Object.entries(values).filter(([, value]) => value !== "")).toString();
}

/** The address holds the filters, so they outlast a reload. It is replaced, so that Back leaves the page. */
export function applyFilters(filters: Filters): void {
  const query = queryOf(filters);
  location.replace(query ? `#/history?${query}` : "#/history");
}

export function FilterBar({ filters }: { filters: Filters }): VNode {
  // The name as it is being typed, until it is applied.
  const [typed, setTyped] = useState<string>();
  const name = typed ?? filters.name;
  useEffect(() => {
    if (typed === undefined) return;
    if (typed === filters.name) return setTyped((latest) => (latest === typed ? undefined : latest));
    const timer = setTimeout(() => applyFilters({ ...filters, name: typed }), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed, queryOf(filters)]);

  const chosen = (key: keyof Filters): object => ({
    value: filters[key],
    onChange: (event: { currentTarget: { value: string } }) =>
      applyFilters({ ...filters, name, [key]: event.currentTarget.value }),
  });
  return (
    <div class="history-filters">
      <Field label="Name">
        <input
          type="search"
          maxLength={LONGEST_NAME}
          placeholder="Part of a file name"
          value={name}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      </Field>
      <Field label="Status">
        <select {...chosen("status")}>
          <option value="">Any</option>
          {Object.entries(STATUSES).map(([status, { label }]) => (
            <option key={status} value={status}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Kind">
        <select {...chosen("worker_type")}>
          <option value="">Any</option>
          {FAMILIES.map((family) => (
            <option key={family} value={family}>
              {family.charAt(0).toUpperCase() + family.slice(1)}
            </option>
          ))}
        </select>
      </Field>
    </div>
  );
}
