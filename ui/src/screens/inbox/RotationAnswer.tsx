import { ArrowRight } from "lucide-react";
import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { declineRequest } from "../../estate/inbox";
import { useCommand } from "../../estate/useCommand";
import { useNavigation } from "../../navigation/place";

/** A rotation is approved only beside the text that it hands over, so the card leads there. */
export function RotationAnswer({ approval: { id, digest, subject } }: { approval: Approval }): ReactElement {
  const { go } = useNavigation();
  const decline = useCommand(() => declineRequest(id, digest));
  return (
    <>
      <div className="card-row">
        <span className="spacer" />
        <Button
          title="The draft stays on the Handoffs screen"
          disabledBecause={(decline.isPending || decline.isSuccess) && "Your answer is on its way"}
          onClick={() => decline.mutate()}
        >
          Not now
        </Button>
        <Button variant="primary" onClick={() => go({ screen: "Handoffs", item: subject })}>
          Review the handoff
          <ArrowRight aria-hidden />
        </Button>
      </div>
      <Failure error={decline.error} />
    </>
  );
}
