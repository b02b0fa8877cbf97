import { type ReactElement, useRef } from "react";
import { OnHost } from "../../../entities/host/OnHost";
import { hitKey } from "../../../entities/said/hits";
import type { TitledSession } from "../../../estate/sessions";
import { useNavigation } from "../../../navigation/place";
import { ReplyBox } from "./ReplyBox";
import { Transcript, type TranscriptHandle } from "./Transcript";
import { Doing, Waiting } from "./Waiting";

/** Its key must be the session's id, since a draft belongs to one session. */
export function ConversationPanel({ session }: { session: TitledSession }): ReactElement {
  const { id, status, is_unread } = session;
  const { found } = useNavigation().place;
  const hit = found?.session === id ? found : undefined;
  const transcript = useRef<TranscriptHandle>(null);
  return (
    <div className="talk">
      <Transcript
        key={hit && hitKey(hit)}
        ref={transcript}
        session={id}
        status={status}
        isUnread={is_unread}
        hit={hit}
      />
      <Doing session={session} />
      <OnHost of={id}>
        <Waiting session={session} />
      </OnHost>
      <ReplyBox session={session} onSent={() => transcript.current?.toEnd()} />
    </div>
  );
}
