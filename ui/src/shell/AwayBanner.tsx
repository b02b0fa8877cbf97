import { Moon } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../design/Button";
import { Failure } from "../design/Failure";
import { Notice } from "../design/Notice";
import { useNavigation } from "../navigation/place";
import { useAwaySummary } from "./away/useAwaySummary";
import { later } from "./later";

const WelcomeBack = later((rest) => rest.WelcomeBack);

/** Says that requests are being denied in the owner's absence and, once they are back, what they missed. */
export function AwayBanner({ away }: { away: boolean }): ReactElement {
  const { place, go } = useNavigation();
  const { summary, gaps, error, dismiss, comeBack } = useAwaySummary(away);
  const actions = (
    <>
      {place.screen !== "Inbox" && (
        <Button variant="quiet" onClick={() => go({ screen: "Inbox" })}>
          Open Inbox
        </Button>
      )}
      <Button onClick={comeBack}>I’m back</Button>
    </>
  );
  return (
    <>
      {away && (
        <Notice tone="attention" icon={Moon} actions={actions}>
          <strong>You seem to be away.</strong> A request went unanswered, so new ones are denied at once and
          kept in the Inbox.
        </Notice>
      )}
      {summary && !away && <WelcomeBack summary={summary} gaps={gaps} onDismiss={dismiss} />}
      <Failure error={error} />
    </>
  );
}
