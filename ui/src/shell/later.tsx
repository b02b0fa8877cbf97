import { type ComponentType, type ReactElement, useEffect, useSyncExternalStore } from "react";

type Rest = typeof import("./rest");

let rest: Rest | undefined;

function subscribe(onLoaded: () => void): () => void {
  if (!rest) loadRest().then(onLoaded);
  return () => {};
}

async function loadRest(): Promise<void> {
  rest = await import("./rest");
}

/**
 * A component that the first graph does not wait for. React's `lazy` would hold each one back for 300 ms at its first
 * use, even once its code is here.
 */
export function later<Props extends object>(
  pick: (rest: Rest) => ComponentType<Props>,
): ComponentType<Props> {
  // biome-ignore lint/correctness/noComponentHookFactories: it is called only as a module loads
  return function Later(props: Props): ReactElement | undefined {
    const View = useSyncExternalStore(subscribe, () => rest && pick(rest));
    return View && <View {...props} />;
  };
}

const AFTER_THE_START_MS = 500;

export function useRestSoon(): void {
  useEffect(() => {
    const timer = setTimeout(loadRest, AFTER_THE_START_MS);
    return () => clearTimeout(timer);
  }, []);
}
