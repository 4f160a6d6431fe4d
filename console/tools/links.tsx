import type { VNode } from "preact";
import { api } from "../api";
import { useMe } from "../session";
import { useLoad } from "../ui";
import { stepName } from "../wording";
import type { Operations } from "./records";
import { obstacleTo, TOOLS } from "./tools";
import "./tools.css";

export function useOperations(): ReturnType<typeof useLoad<Operations>> {
  const { account } = useMe();
  return useLoad(async () => (await api<{ operations: Operations }>("GET", "operations")).operations, [account.tier]);
}

export function ToolLinks(): VNode {
  const { data: operations } = useOperations();
  return (
    <nav class="tool-links" aria-label="PDF tools">
      {TOOLS.map(({ op, link }) => {
        const obstacle = operations && obstacleTo(op, operations);
        return (
          link && (
            <a key={op} class="tool-link" href={`#/tools/${op}`} data-unavailable={Boolean(obstacle)}>
              <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
                <path d={link.icon} />
              </svg>
              <span>
                <strong>{stepName(op)}</strong> <small>{obstacle?.label ?? link.blurb}</small>
              </span>
            </a>
          )
        );
      })}
    </nav>
  );
}
