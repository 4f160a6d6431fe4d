import type { VNode } from "preact";
import { Page } from "../ui";
import { Accounts } from "./accounts";
import { Audit } from "./audit";
import { Doctor } from "./doctor";
import { Keys } from "./keys";
import { Overview } from "./overview";
import "./admin.css";

const TABS = [
  { id: "overview", label: "Overview", View: Overview },
  { id: "accounts", label: "Accounts", View: Accounts },
  { id: "keys", label: "Keys", View: Keys },
  { id: "doctor", label: "Doctor", View: Doctor },
  { id: "audit", label: "Audit log", View: Audit },
] as const;

export function AdminPage({ section }: { section?: string }): VNode {
  const current = TABS.find(({ id }) => id === section) ?? TABS[0];
  return (
    <Page title="Admin" lead="How the service is doing, and who may use it.">
      <nav class="admin-tabs" aria-label="Admin sections">
        {TABS.map(({ id, label }) => (
          <a key={id} href={`#/admin/${id}`} aria-current={id === current.id ? "page" : undefined}>
            {label}
          </a>
        ))}
      </nav>
      <div class="admin-section">
        <current.View />
      </div>
    </Page>
  );
}
