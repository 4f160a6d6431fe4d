// The kernel's own ways to end a child with its parent, such as bubblewrap's --die-with-parent, must be asked for by
// the child. They miss a parent that dies before that, and a grandchild. A socket whose other end has closed stays
// closed, so it tells of the death however late it is read.

/** It reads until the parent's end closes, and then kills its whole process group, itself included. */
const WATCHER = "/bin/sh -c 'read line; kill -s KILL 0'";

/** The watcher must survive a request that the group stop, and must not keep the program's output open. */
const START_WATCHER = `(trap '' TERM; exec ${WATCHER}) <&3 >/dev/null 2>&1 &`;

/**
 * The command that starts a watcher and then becomes `command`, under the same process id. It must lead a new process
 * group, and its descriptor 3 must be a socket whose other end only the parent holds.
 */
export function withLifeline(command: readonly string[]): string[] {
  // When the first process of a container ends, the kernel ends the rest. Nobody would reap the watchers there.
  const watch = process.pid === 1 ? "" : START_WATCHER;
  return ["/bin/sh", "-c", `${watch} exec "$@" 3<&-`, "sh", ...command];
}
