import { MessageSquare } from "lucide-react";
import type { ReactElement } from "react";
import type { PeerSnapshot } from "../../bindings";
import { Button } from "../../design/Button";
import { useNavigation } from "../../navigation/place";

/** Leads to a session's reply box. */
export function ReplyButton({
  peer: { id, status },
}: {
  peer: Pick<PeerSnapshot, "id" | "status">;
}): ReactElement {
  const { go } = useNavigation();
  return (
    <Button
      icon={MessageSquare}
      disabledBecause={status === "CLOSED" && "It has closed, so no reply can reach it"}
      onClick={() => go({ screen: "Sessions", session: id, intent: ["tab Conversation", "reply"] })}
    >
      Reply…
    </Button>
  );
}
