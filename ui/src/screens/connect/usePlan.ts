import { useEffect, useState } from "react";
import type { ConnectPlan } from "../../bindings";
import { useConnectPlan } from "../../estate/connecting";

const TYPING_PAUSE = 250;

interface Planned {
  plan: ConnectPlan | undefined;
  error: Error | null;
  /** False while `plan` or `error` is still about an earlier folder. */
  current: boolean;
}

/** What connecting a folder would change, asked for once the owner pauses in typing its path. */
export function usePlan(folder: string, host: string | null): Planned {
  const [settled, setSettled] = useState(folder);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(folder), TYPING_PAUSE);
    return () => clearTimeout(timer);
  }, [folder]);

  const query = useConnectPlan(settled, host);
  if (!folder) return { plan: undefined, error: null, current: true };
  return {
    plan: query.error ? undefined : query.data,
    error: query.error,
    current: settled === folder && !query.isPending && !query.isPlaceholderData,
  };
}
