import type { ReactElement } from "react";
import { ago, fullTime } from "../text/time";
import { useNow } from "../text/useNow";

/** How long ago something happened, kept current, with the exact time as its tooltip. */
export function Ago({ at }: { at: string }): ReactElement {
  return (
    <time dateTime={at} title={fullTime(at)}>
      {ago(at, useNow())}
    </time>
  );
}
