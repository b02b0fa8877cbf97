import { Hourglass } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Notice } from "./Notice";
import { SECOND } from "./text/time";
import { useNow } from "./text/useNow";

/** Work that reports only when it is done, so its progress is the time that it has taken. */
export function Working({ children }: { children: string }): ReactElement {
  const [start] = useState(Date.now);
  const seconds = Math.floor((useNow(SECOND) - start) / SECOND);
  return (
    <Notice tone="accent" icon={Hourglass}>
      {children}… {seconds > 0 && <span aria-hidden>{seconds} s</span>}
    </Notice>
  );
}
