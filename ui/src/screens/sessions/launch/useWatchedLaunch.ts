import { useEffect, useState } from "react";
import type { Launch, Session } from "../../../bindings";
import { useNavigation } from "../../../navigation/place";

/** The launch that the owner has open. When its session reports in, the inspector moves on to that. */
export function useWatchedLaunch(
  launches: Launch[],
  sessions: Session[],
): [Launch | undefined, (launch: Launch | null) => void] {
  const { place, go } = useNavigation();
  const [watched, setWatched] = useState<Launch | null>(null);
  const started = sessions.find(
    // A harness that picks its own id is known by its terminal.
    ({ thread_id, terminal, status }) =>
      (thread_id === watched?.thread_id || terminal === watched?.id) && status !== "CLOSED",
  )?.id;
  useEffect(() => {
    if (place.session) setWatched(null);
    else if (started) go({ session: started });
  }, [place.session, started, go]);

  function watch(launch: Launch | null): void {
    setWatched(launch);
    go({ session: null });
  }
  return [launches.find(({ id }) => id === watched?.id), watch];
}
