import { ArrowDown, Bot } from "lucide-react";
import { type ReactElement, type Ref, useEffect, useImperativeHandle, useMemo } from "react";
import type { ConversationHit, ConversationPage, Status } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { Notice } from "../../../design/Notice";
import { Unread } from "../../../design/Unread";
import { useWindowFocus } from "../../../design/useWindowFocus";
import { type Conversation, markRead, useConversation } from "../../../estate/conversation";
import { useCommand } from "../../../estate/useCommand";
import { useNavigation } from "../../../navigation/place";
import { Rows } from "./Rows";
import { ReadingContext } from "./reading";
import { useSteadyView } from "./useSteadyView";
import "./conversation.css";

/** The end counts as read once it has been in view for this long. */
const GLANCE_MS = 400;

export interface TranscriptHandle {
  toEnd: () => void;
}

interface TranscriptProps {
  session: string;
  status: Status;
  isUnread: boolean;
  /** Where to open it, in place of the end. */
  hit?: ConversationHit;
  ref?: Ref<TranscriptHandle>;
}

export function Transcript(props: TranscriptProps): ReactElement {
  const { session, status, hit } = props;
  const isWorking = status === "ACTIVE";
  const isInTurn = isWorking || status === "BLOCKED";
  const { stretch, error, more } = useConversation({
    session,
    lane: hit?.lane ?? null,
    around: hit?.cursor,
    isWorking,
  });
  const reading = useMemo(() => ({ session, isInTurn, isWorking, hit }), [session, isInTurn, isWorking, hit]);
  return (
    <div className="transcript">
      <Unread data={stretch} error={error} />
      <ReadingContext value={reading}>
        {stretch && <Pages {...props} stretch={stretch} more={more} />}
      </ReadingContext>
    </div>
  );
}

interface PagesProps extends TranscriptProps {
  stretch: ConversationPage;
  more: Conversation["more"];
}

function Pages({ session, isUnread, hit, ref, stretch, more }: PagesProps): ReactElement {
  const { said, older, newer } = stretch;
  const { go } = useNavigation();
  const isLane = hit?.lane != null;
  const view = useSteadyView(hit ? "hit" : "end", newer === null);
  const hasEnd = newer === null && !isLane;
  const toEnd = (): void => (hasEnd ? view.toEnd() : go({ found: null }));
  useImperativeHandle(ref, () => ({ toEnd }));

  const { mutate: readMore, isPending, isError } = more;
  const side =
    (view.isNearStart && older !== null && "older") || (view.isNearEnd && newer !== null && "newer");
  const next = side && stretch[side];
  useEffect(() => {
    if (!side || next === null || isPending || isError) return;
    // A frame later, the last page has been measured, and may have been enough.
    const timer = setTimeout(() => readMore(side), 30);
    return () => clearTimeout(timer);
  }, [side, next, isPending, isError, readMore]);

  const { mutate: mark, error: unmarked } = useCommand(markRead);
  const isSeen = useWindowFocus() && isUnread && hasEnd && view.isAtEnd;
  useEffect(() => {
    if (!isSeen) return;
    const timer = setTimeout(() => mark(session), GLANCE_MS);
    return () => clearTimeout(timer);
  }, [isSeen, session, mark]);

  return (
    <>
      {isLane && (
        <Notice tone="neutral" icon={Bot} actions={<Button onClick={toEnd}>Show the session’s</Button>}>
          This is a subagent’s conversation.
        </Notice>
      )}
      <Failure error={unmarked} />
      <Failure error={more.error} actions={<Button onClick={more.reset}>Try again</Button>} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <section ref={view.ref} className="transcript-view" aria-label="What was said" tabIndex={0}>
        <div className="transcript-rows">
          {older !== null && <p className="transcript-edge">Reading earlier…</p>}
          {said.length === 0 && older === null && (
            <p className="transcript-edge">Nothing has been said yet.</p>
          )}
          <Rows said={said} isLane={isLane} />
          {newer !== null && <p className="transcript-edge">Reading later…</p>}
        </div>
      </section>
      {!isLane && !(hasEnd && view.isAtEnd) && (
        <div className="transcript-jump">
          <Button icon={ArrowDown} onClick={toEnd}>
            Latest
          </Button>
        </div>
      )}
    </>
  );
}
