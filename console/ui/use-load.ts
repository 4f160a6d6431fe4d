import { useCallback, useEffect, useRef, useState } from "preact/hooks";

type State<T> = { data: T | undefined; error: Error | undefined; loading: boolean };

/**
 * Loads when `deps` change, and again `everyMs` after each answer while the tab is visible. The last data stays
 * through a reload or a failure. Polling does not set `loading`.
 */
export function useLoad<T>(load: () => Promise<T>, deps: unknown[], everyMs?: number): State<T> & { reload(): void } {
  const [state, setState] = useState<State<T>>({ data: undefined, error: undefined, loading: true });
  const latest = useRef({ load, turn: 0 });
  latest.current.load = load;

  const run = useCallback(async (): Promise<void> => {
    const turn = ++latest.current.turn;
    const outcome = await latest.current.load().then(
      (data) => ({ data, error: undefined }),
      (error: Error) => ({ error }),
    );
    if (turn === latest.current.turn) setState((old) => ({ ...old, ...outcome, loading: false }));
  }, []);

  const reload = useCallback((): void => {
    setState((old) => ({ ...old, error: undefined, loading: true }));
    void run();
  }, [run]);

  useEffect(() => {
    reload();
    return () => void latest.current.turn++;
  }, [reload, ...deps]);

  useEffect(() => {
    if (!everyMs || state.loading) return;
    const timer = setInterval(() => {
      if (document.hidden) return;
      clearInterval(timer);
      void run();
    }, everyMs);
    return () => clearInterval(timer);
  }, [state, everyMs, run]);

  return { ...state, reload };
}
