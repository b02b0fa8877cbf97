import { type ReactElement, useState } from "react";
import type { ConversationHit, Launch } from "../../../bindings";
import { hitKey } from "../../../entities/said/hits";
import { useNavigation } from "../../../navigation/place";
import { Transcript } from "../conversation/Transcript";
import { Panel, type Size } from "./Panel";
import { Resume } from "./Resume";

interface OlderSessionProps {
  id: string;
  onResumed: (launch: Launch) => void;
}

/** A search can find a session that closed too long ago to be listed. Only its conversation is at hand. */
export function OlderSession({ id, onResumed }: OlderSessionProps): ReactElement {
  const hit: ConversationHit | undefined = useNavigation().place.found ?? undefined;
  const [size, setSize] = useState<Size>("side");
  return (
    <Panel
      session={id}
      title="An older session"
      size={size}
      onResize={setSize}
      about="Closed, and no longer listed"
    >
      <div className="talk">
        <Transcript key={hit ? hitKey(hit) : id} session={id} status="CLOSED" isUnread={false} hit={hit} />
      </div>
      <footer>
        <Resume key={id} id={id} onResumed={onResumed} />
      </footer>
    </Panel>
  );
}
