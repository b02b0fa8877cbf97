import { MessageSquare } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { PeerSnapshot } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { isPressed, KEYS } from "../../design/keys";
import { Modal } from "../../design/Modal";
import { useDraft } from "../../design/text/useDraft";
import { Verbatim } from "../../design/Verbatim";
import { sendMessage } from "../../estate/peers";
import { useCommand } from "../../estate/useCommand";
import { Conversation } from "./Conversation";
import "./messages.css";

type Recipient = Pick<PeerSnapshot, "id" | "name" | "status">;

export function MessageButton({ peer }: { peer: Recipient }): ReactElement {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button
        icon={MessageSquare}
        data-press="message"
        disabledBecause={peer.status === "CLOSED" && "It has closed, so no message can reach it"}
        onClick={() => setOpen(true)}
      >
        Message
      </Button>
      {open && <MessageDialog key={peer.id} peer={peer} onClose={() => setOpen(false)} />}
    </>
  );
}

/** It stays open after sending, so that the owner sees what becomes of the message. */
function MessageDialog({ peer, onClose }: { peer: Recipient; onClose: () => void }): ReactElement {
  const [reason, setReason] = useDraft(`message reason:${peer.id}`);
  const [text, setText] = useDraft(`message:${peer.id}`);
  const send = useCommand(async () => {
    const sent = await sendMessage(peer.id, reason, text);
    setReason("");
    setText("");
    return sent;
  });
  const notYet =
    (send.isPending && "Sending") ||
    (!reason.trim() && "Give a reason first") ||
    (!text.trim() && "Write the message first");
  return (
    <Modal label={`Message ${peer.name}`} onClose={onClose}>
      <form
        className="message-form"
        onSubmit={(event) => {
          event.preventDefault();
          if (!notYet) send.mutate();
        }}
        onKeyDown={(event) => {
          if (isPressed(event, KEYS.screens.send)) {
            event.preventDefault();
            event.currentTarget.requestSubmit();
          }
        }}
      >
        <strong className="truncate">
          Message <Verbatim text={peer.name} />
        </strong>
        <input
          className="field"
          aria-label="Reason"
          placeholder="Why you are writing, in a line"
          autoComplete="off"
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
        <textarea
          className="field"
          aria-label="Your message"
          placeholder="Your message"
          rows={4}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <Failure error={send.error} />
        <div className="letter-line">
          <span className="spacer faint">It arrives at the session’s next step, marked as yours.</span>
          <Button variant="quiet" onClick={onClose}>
            Close
          </Button>
          <Button
            type="submit"
            variant="primary"
            title={KEYS.screens.send.chords[0]}
            disabledBecause={notYet}
          >
            Send
          </Button>
        </div>
      </form>
      <Conversation session={peer.id} />
    </Modal>
  );
}
