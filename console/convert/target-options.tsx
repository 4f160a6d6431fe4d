import type { VNode } from "preact";
import type { Targets } from "./choices";

/** The entries of a list of targets. */
export function TargetOptions({ targets }: { targets: Targets }): VNode {
  return (
    <>
      {Object.entries(targets).map(([id, { worker }]) => (
        <option key={id} value={id}>
          {id === "zip" && worker === "document" ? "ZIP of page images" : id.toUpperCase()}
        </option>
      ))}
    </>
  );
}
