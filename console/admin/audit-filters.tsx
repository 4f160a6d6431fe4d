import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { ACTORS } from "../../src/core/audit";
import { api } from "../api";
import { Field, useLoad } from "../ui";

// The filters live in the page's address, so that they survive a reload and can be linked to.

export const words = (name: string): string => name.replaceAll(/[._]/g, " ");

function localMidnight(day: string, daysLater: number): string {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date.toJSON() ?? day;
}

/** The query for the server. The page shows local times, so the chosen days are local too. */
export function serverQuery(filters: URLSearchParams): string {
  const query = new URLSearchParams();
  for (const [name, value] of filters) {
    if (name === "since") query.set(name, localMidnight(value, 0));
    else if (name === "until") query.set(name, localMidnight(value, 1));
    else if (["event", "account", "actor"].includes(name)) query.set(name, value);
  }
  return `${query}`;
}

function Suggestions({ id, names }: { id: string; names: string[] }): VNode {
  return (
    <datalist id={id}>
      {names.map((name) => (
        <option key={name} value={name} />
      ))}
    </datalist>
  );
}

export function AuditFilters({ filters, events }: { filters: URLSearchParams; events: string[] }): VNode {
  const accounts = useLoad(() => api<{ items: { name: string }[] }>("GET", "admin/accounts"), []);
  const names = accounts.data?.items.map(({ name }) => name) ?? [];
  const event = filters.get("event") ?? "";

  const form = useRef<HTMLFormElement>(null);
  const applied = useRef<string>(undefined);

  // A link or the Back button can change the filters too. The form's own changes must not undo what was typed since.
  useLayoutEffect(() => {
    if (applied.current === `${filters}`) return;
    applied.current = `${filters}`;
    for (const input of form.current?.querySelectorAll("input") ?? []) input.value = filters.get(input.name) ?? "";
  }, [`${filters}`]);

  function apply({ currentTarget }: { currentTarget: HTMLFormElement }): void {
    const given = [...new FormData(currentTarget)].flatMap(([name, value]) => (value ? [[name, `${value}`]] : []));
    applied.current = `${new URLSearchParams(given)}`;
    location.replace(`#/admin/audit?${applied.current}`);
  }
  return (
    <form
      ref={form}
      class="admin-filters"
      aria-label="Filters"
      onChange={apply}
      onSubmit={(submit) => submit.preventDefault()}
    >
      <Field label="Event">
        <select name="event" value={event}>
          {[...new Set(["", ...events, event])].map((name) => (
            <option key={name} value={name}>
              {words(name) || "Any"}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Account">
        <input name="account" list="audit-accounts" placeholder="Any" autocapitalize="none" />
      </Field>
      <Field label="Actor">
        <input name="actor" list="audit-actors" placeholder="Anyone" autocapitalize="none" />
      </Field>
      <Field label="From">
        <input name="since" type="date" max="9999-12-30" />
      </Field>
      <Field label="To">
        <input name="until" type="date" max="9999-12-30" />
      </Field>
      <Suggestions id="audit-accounts" names={names} />
      <Suggestions id="audit-actors" names={[...Object.values(ACTORS), ...names]} />
    </form>
  );
}
