import { ArrowRightLeft } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../../bindings";
import { Button } from "../../../design/Button";
import { useByClock } from "../../../design/text/useByClock";
import { isHeldByLimit } from "../../../entities/session/stop";
import { useHarnesses } from "../../../estate/harnesses";
import { hostOf } from "../../../estate/hosts";
import { useNavigation } from "../../../navigation/place";
import "./quota.css";

const NAME = "Hand off to another harness";

interface HandOffProps {
  session: Session;
  /** For a node or a row. */
  isSmall?: boolean;
}

/** The way round a usage limit, for as long as it holds. It presses the inspector's own Hand off. */
export function HandOffElsewhere({ session, isSmall }: HandOffProps): ReactElement | null {
  const { go } = useNavigation();
  const isOffered = useByClock((now) => Number(isHeldByLimit(session, now) && !session.fence));
  const harnesses = useHarnesses(hostOf(session.id), Boolean(isOffered)).data;
  if (!isOffered) return null;
  const hasNoOther = harnesses?.every(({ harness, obstacle }) => obstacle || harness === session.harness);
  return (
    <span className="hand-off-elsewhere" data-small={isSmall}>
      <Button
        icon={ArrowRightLeft}
        aria-label={NAME}
        disabledBecause={hasNoOther && "No other harness is ready. Connect one in Settings"}
        onClick={(event) => {
          // A row's own click would drop the intent.
          event.stopPropagation();
          go({ session: session.id, intent: ["hand off"] });
        }}
      >
        {isSmall ? "Hand off" : NAME}
      </Button>
    </span>
  );
}
