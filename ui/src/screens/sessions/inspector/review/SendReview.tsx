import { Send } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../../../../design/Button";
import { Failure } from "../../../../design/Failure";
import { plural } from "../../../../design/text/plural";
import { useDraft } from "../../../../design/text/useDraft";
import { sendReply, useSteering } from "../../../../estate/steering";
import { useCommand } from "../../../../estate/useCommand";
import { type Comment, type Line, replyText } from "./comments";

interface SendReviewProps {
  session: string;
  comments: Comment[];
  isOutdated: (line: Line) => boolean;
  onSent: () => void;
}

/** Stays in view below the diff from the first comment, until they have all gone as one reply. */
export function SendReview({ session, comments, isOutdated, onSent }: SendReviewProps): ReactElement | null {
  const [note, setNote] = useDraft(`review:${session}`);
  const steering = useSteering(session).data;
  const written = comments.filter(({ words }) => words.trim());
  const send = useCommand(async () => {
    await sendReply(session, replyText(note, written, isOutdated));
    // Here rather than on success, which is not called once the owner has gone to another tab.
    setNote("");
    onSent();
  });

  if (comments.length === 0 && !note) {
    if (!send.isSuccess) return null;
    return (
      <p className="review-send faint" role="status">
        Your review is now one reply. The Conversation tab shows whether it has arrived.
      </p>
    );
  }
  const route = steering?.reply;
  const obstacle =
    (route?.level === "unsupported" && route.note) ||
    (written.length === 0 && "Write a comment first") ||
    (send.isPending && "Sending");
  return (
    <section className="review-send" aria-label="Your review">
      {route && route.level !== "supported" && <p className="faint">{route.note}</p>}
      <Failure error={send.error} />
      <div>
        <input
          className="field"
          aria-label="Note with your comments"
          placeholder="Anything to add?"
          autoComplete="off"
          readOnly={send.isPending}
          value={note}
          onChange={(event) => setNote(event.target.value)}
        />
        <Button variant="primary" icon={Send} disabledBecause={obstacle} onClick={() => send.mutate()}>
          Send {written.length > 0 ? plural(written.length, "comment") : "comments"}
        </Button>
      </div>
    </section>
  );
}
