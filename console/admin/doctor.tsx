import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { api } from "../api";
import { Badge, Button, Card, Empty, Failure, Notice, useAction } from "../ui";

type Finding = { check: string; status: "ok" | "warning" | "fault"; message: string; fix?: string };

const STATUSES = {
  fault: { tone: "bad", label: "Fault" },
  warning: { tone: "warn", label: "Warning" },
  ok: { tone: "good", label: "OK" },
} as const;

const counted = (count: number, noun: string): string => `${count || "no"} ${noun}${count === 1 ? "" : "s"}`;

function Findings({ findings }: { findings: Finding[] }): VNode {
  const having = (wanted: Finding["status"]): Finding[] => findings.filter(({ status }) => status === wanted);
  const faults = having("fault");
  const warnings = having("warning");
  const passed = having("ok");
  return (
    <>
      <Notice tone={faults.length ? "bad" : warnings.length ? "warn" : "good"}>
        {counted(passed.length, "check")} passed, with {counted(faults.length, "fault")} and{" "}
        {counted(warnings.length, "warning")}.
      </Notice>
      <ul class="admin-findings" aria-label="Findings">
        {[...faults, ...warnings, ...passed].map(({ check, status, message, fix }) => (
          <li key={check + message}>
            <Badge tone={STATUSES[status].tone}>{STATUSES[status].label}</Badge>
            <strong>{check}</strong>
            <div>
              <p class={status === "ok" ? "muted" : undefined}>{message}</p>
              {fix && (
                <p class="admin-fix">
                  <strong>Fix:</strong> {fix}
                </p>
              )}
            </div>
          </li>
        ))}
      </ul>
    </>
  );
}

/** It starts every engine, so it runs only when asked. */
export function Doctor(): VNode {
  const { busy, error, run } = useAction();
  const [findings, setFindings] = useState<Finding[]>();
  async function examine(): Promise<void> {
    setFindings(undefined);
    setFindings((await api<{ findings: Finding[] }>("POST", "admin/doctor")).findings);
  }
  const start = (
    <Button kind="primary" busy={busy} onClick={() => run(examine)}>
      {findings ? "Run again" : "Run checks"}
    </Button>
  );
  return (
    <Card title="Doctor" actions={start}>
      <div class="stack">
        {error && <Failure error={error} />}
        {findings && <Findings findings={findings} />}
        {!error && !findings && (
          <Empty title={busy ? "Checking this installation…" : "Check this installation"}>
            The doctor tests the storage, database, scanner, sandbox and fonts, and converts a small file of each
            family. It takes a few seconds.
          </Empty>
        )}
      </div>
    </Card>
  );
}
