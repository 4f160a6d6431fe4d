import type { ComponentChildren, VNode } from "preact";
import { Notice } from "../ui";

/** `node` is null on a single machine. */
type Cause = { node: string | null; cause: string };

export type Weaknesses = { unscanned: Cause[]; unsandboxed: Cause[] };

function Warning({ causes, children }: { causes: Cause[]; children: ComponentChildren }): VNode | null {
  if (causes.length === 0) return null;
  const lines = new Set(causes.map(({ node, cause }) => `${node ? `On ${node}` : "The cause"}: ${cause}`));
  return (
    <Notice tone="warn">
      {children}{" "}
      {causes.some(({ node }) => node) ? (
        <>Run the doctor on each node named here to learn how to fix it.</>
      ) : (
        <>
          <a href="#/admin/doctor">The doctor</a> says how to fix it.
        </>
      )}
      {[...lines].map((line) => (
        <p key={line} class="muted admin-name">
          {line}
        </p>
      ))}
    </Notice>
  );
}

export function WeaknessWarnings({ unscanned, unsandboxed }: Weaknesses): VNode {
  return (
    <>
      <Warning causes={unscanned}>
        <strong>Files are not scanned for malware.</strong> An infected file is converted and handed on like any other.
      </Warning>
      <Warning causes={unsandboxed}>
        <strong>Engines run without a sandbox.</strong> A hostile file could reach every stored file and the network.
      </Warning>
    </>
  );
}
