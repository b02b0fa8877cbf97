import { type ComponentType, type ReactElement, useEffect, useSyncExternalStore } from "react";

const AFTER_THE_START_MS = 500;

/** For a module of components that the first graph does not wait for. */
export function loadLater<Rest>(load: () => Promise<Rest>) {
  let rest: Rest | undefined;

  async function loadRest(): Promise<void> {
    rest = await load();
  }

  function subscribe(onLoaded: () => void): () => void {
    if (!rest) loadRest().then(onLoaded);
    return () => {};
  }

  /** React's `lazy` would hold each one back for 300 ms at its first use, even once its code is here. */
  function later<Props extends object>(pick: (rest: Rest) => ComponentType<Props>): ComponentType<Props> {
    // biome-ignore lint/correctness/noComponentHookFactories: it is called only as a module loads
    return function Later(props: Props): ReactElement | undefined {
      const View = useSyncExternalStore(subscribe, () => rest && pick(rest));
      return View && <View {...props} />;
    };
  }

  // biome-ignore lint/correctness/noComponentHookFactories: as above
  function useRestSoon(): void {
    useEffect(() => {
      const timer = setTimeout(loadRest, AFTER_THE_START_MS);
      return () => clearTimeout(timer);
    }, []);
  }

  return { later, useRestSoon };
}
