import type { ReactElement } from "react";
import type { Message } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Badge } from "../../design/Badge";
import { Failure } from "../../design/Failure";
import { Verbatim } from "../../design/Verbatim";
import { useMessages } from "../../estate/peers";
import { stateOf } from "./states";
import "./messages.css";

/** What a session has sent and been sent, newest first. */
export function Conversation({ session }: { session: string }): ReactElement {
  const { data, error } = useMessages(session);
  return (
    <section className="conversation" aria-label="Messages">
      <h3 className="section-title">Messages</h3>
      <Failure error={error} />
      {data?.length === 0 && <p className="faint">None so far.</p>}
      {data?.map((message) => (
        <Letter key={message.id} message={message} session={session} />
      ))}
    </section>
  );
}

function Letter({ message, session }: { message: Message; session: string }): ReactElement {
  const { from, from_name, to, to_name, reason, text, problem } = message;
  const { label, meaning, icon, tone } = stateOf(message);
  const [way, other, name] = from === session ? ["To", to, to_name] : ["From", from, from_name];
  return (
    <article className="letter" data-state={message.state} data-own={from === null || undefined}>
      <div className="letter-line">
        <strong className="truncate spacer">
          {way}{" "}
          {other === null ? (
            "you"
          ) : (
            <>
              <span className="faint">session</span> <Verbatim text={name} />
            </>
          )}
        </strong>
        <Ago at={message.sent_at} />
      </div>
      <p className="faint">
        <Verbatim text={reason} />
      </p>
      <p className="letter-text">
        <Verbatim text={text} />
      </p>
      <div className="letter-state">
        <Badge tone={tone} icon={icon} title={`${meaning} (${message.state})`}>
          {label}
        </Badge>
        {problem && <span className="faint">{problem}</span>}
      </div>
    </article>
  );
}
