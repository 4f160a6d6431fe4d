import type { VNode } from "preact";
import { api } from "../api";
import { useMe } from "../session";
import { useLoad } from "../ui";
import type { Operations } from "./records";
import { obstacleTo } from "./tools";

function PackagesFor({ op }: { op: string }): VNode | null {
  const { data, loading } = useLoad(() => api<Record<string, string[]>>("GET", "admin/missing-packages"), []);
  const packages = data?.[op] ?? [];
  if (loading) return null;
  if (packages.length === 0) return <a href="#/admin/doctor">Run the doctor to see why.</a>;
  return (
    <>
      Install <code>{packages.join(", ")}</code>, and restart the server.
    </>
  );
}

/** Why a tool cannot be used. An admin is also told what to install. */
export function Obstacle({ op, operations }: { op: string; operations: Operations }): VNode {
  const { admin } = useMe().account;
  const remedy = admin ? <PackagesFor op={op} /> : "An admin can add it.";
  return (
    <p>
      {obstacleTo(op, operations)?.message} {!operations[op] && remedy}
    </p>
  );
}
