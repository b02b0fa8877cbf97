import { Timer } from "lucide-react";
import type { ReactElement } from "react";
import { Badge } from "../../design/Badge";
import { countdown, SECOND } from "../../design/text/time";
import { useNow } from "../../design/text/useNow";

export function TimeLeft({ deadline }: { deadline: string }): ReactElement {
  const now = useNow(SECOND);
  return (
    <Badge tone="attention" icon={Timer} title="With no answer by then, the session is told no">
      <time role="timer" dateTime={deadline}>
        {countdown(deadline, now)} left
      </time>
    </Badge>
  );
}
