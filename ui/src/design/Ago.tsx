import type { ReactElement } from "react";
import { ago, fullTime } from "./text/time";
import { useByClock } from "./text/useByClock";

/** How long ago something happened, kept current, with the exact time as its tooltip. */
export function Ago({ at }: { at: string }): ReactElement {
  return (
    <time dateTime={at} title={fullTime(at)}>
      {useByClock((now) => ago(at, now))}
    </time>
  );
}
