import type { Task } from "../../../catalog/engine";
import type { OpenDocument } from "./open";
import { properties } from "./uno";

/** For targets that cannot mark a change, and would show deleted text as if it still stood. */
export async function acceptChanges(task: Task, { uno, document }: OpenDocument): Promise<void> {
  if (!(await uno.call<boolean>(await uno.call(document, "getRedlines"), "hasElements"))) return;
  const dispatcher = await uno.call(uno.serviceManager, "createInstance", "com.sun.star.frame.DispatchHelper");
  const frame = await uno.call(await uno.call(document, "getCurrentController"), "getFrame");
  await uno.call(dispatcher, "executeDispatch", frame, ".uno:AcceptAllTrackedChanges", "", 0, properties({}));
  task.warn("changes_accepted", "The result shows the text with all tracked changes accepted.");
}
