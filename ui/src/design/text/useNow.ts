import { useEffect, useState } from "react";
import { SECOND } from "./time";

/** The time, refreshed at an interval. The default is slow so that an idle window draws next to nothing. */
export function useNow(interval: number = 30 * SECOND): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), interval);
    return () => clearInterval(timer);
  }, [interval]);
  return now;
}
