import { type KeyboardEvent, type ReactElement, useId, useLayoutEffect, useRef } from "react";
import type { OwnerReply, Session, Support } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { Prose } from "../../../design/Prose";
import { useDraft } from "../../../design/text/useDraft";
import { useWhyUnreachable } from "../../../estate/hosts";
import { sendReply, takeBack, useSteering } from "../../../estate/steering";
import { useCommand } from "../../../estate/useCommand";
import { Pending } from "./Pending";

interface ReplyBoxProps {
  session: Pick<Session, "id" | "status">;
  onSent: () => void;
}

export function ReplyBox({ session: { id, status }, onSent }: ReplyBoxProps): ReactElement {
  const { data: steering, error } = useSteering(id);
  const [text, setText] = useDraft(`reply:${id}`);
  const box = useRef<HTMLTextAreaElement>(null);
  const routeId = useId();
  // The owner can go on typing while a command runs, so what follows one starts from the text as it is by then.
  const latest = useRef(text);
  function write(next: string): void {
    latest.current = next;
    setText(next);
  }

  useLayoutEffect(() => {
    const field = box.current;
    const around = field?.parentElement;
    if (!field || !around) return;
    // Measuring shrinks the field for a moment, which would scroll the conversation above it.
    around.style.minHeight = `${around.offsetHeight}px`;
    field.style.height = "";
    if (text) field.style.height = `${field.scrollHeight}px`;
    around.style.minHeight = "";
  }, [text]);

  const isSending = useRef(false);
  const send = useCommand(async (words: string) => {
    await sendReply(id, words).finally(() => {
      isSending.current = false;
    });
    if (latest.current.startsWith(words)) write(latest.current.slice(words.length));
    onSent();
  });
  const putBack = useCommand(async (reply: OwnerReply) => {
    const words = await takeBack(reply);
    write(latest.current ? `${latest.current}\n\n${words}` : words);
    box.current?.focus();
  });

  const unreachable = useWhyUnreachable(id);
  const route: Support | undefined = unreachable
    ? { level: "unsupported", note: `${unreachable}.` }
    : steering?.reply;
  const notYet =
    (route?.level === "unsupported" && route.note) ||
    (send.isPending && "One moment") ||
    (!text.trim() && "Write a reply first");
  function submit(): void {
    // A second Enter can come before the first has been drawn.
    if (notYet || isSending.current) return;
    isSending.current = true;
    send.mutate(text);
  }
  function onKeyDown(event: KeyboardEvent): void {
    // WebKit ends a composition before the Enter that confirms it, which then has only this code to tell it by.
    const isComposing = event.nativeEvent.isComposing || event.keyCode === 229;
    if (event.key !== "Enter" || event.shiftKey || isComposing) return;
    event.preventDefault();
    submit();
  }

  return (
    <div className="reply">
      <Pending replies={steering?.replies ?? []} isBusy={putBack.isPending} onTakeBack={putBack.mutate} />
      <Failure error={send.error ?? putBack.error ?? (unreachable ? null : error)} />
      <div className="reply-box">
        <textarea
          ref={box}
          aria-label="Reply"
          aria-describedby={routeId}
          data-show="reply"
          placeholder={route?.level === "unsupported" ? "No reply can reach it now" : "Reply…"}
          rows={1}
          value={text}
          onChange={(event) => write(event.target.value)}
          onKeyDown={onKeyDown}
        />
        <Button
          variant="primary"
          title="Enter sends, and Shift+Enter adds a line"
          disabledBecause={notYet}
          onClick={submit}
        >
          Send
        </Button>
      </div>
      <p id={routeId} className="reply-route" data-level={route?.level}>
        {route && <Prose text={whatHappens(route, status)} />}
      </p>
    </div>
  );
}

function whatHappens(route: Support, status: Session["status"]): string {
  if (route.level !== "supported") return route.note;
  return status === "IDLE" ? "Your reply wakes it." : "It gets your reply at its next chance.";
}
