import { useState } from "preact/hooks";

type Action = { busy: boolean; error: Error | undefined; run(work: () => Promise<unknown>): Promise<void> };

/** The state of something that a button or a form sets off. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false, error: undefined });
  async function run(work: () => Promise<unknown>): Promise<void> {
    setState({ busy: true, error: undefined });
    const error = await work().then(
      () => undefined,
      (thrown: Error) => thrown,
    );
    setState({ busy: false, error });
  }
  return { ...state, run };
}
