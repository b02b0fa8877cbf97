import { KeyRound } from "lucide-react";
import { type FormEvent, type ReactElement, useEffect, useRef, useState } from "react";
import type { LoginPrompt } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Notice } from "../../design/Notice";
import { Verbatim } from "../../design/Verbatim";
import { answerLogin } from "../../estate/hosts";
import { useCommand } from "../../estate/useCommand";
import "./host.css";

interface LoginQuestionProps {
  host: string;
  prompt: LoginPrompt;
  /** Only where the owner is waiting for this host. Elsewhere, keys meant for something else would land in it. */
  takesFocus?: boolean;
}

/** Its key must be the prompt's id, so that no answer is left for the next. A yes has no default button. */
export function LoginQuestion({
  host,
  prompt: { id, kind, text, is_repeat },
  takesFocus,
}: LoginQuestionProps): ReactElement {
  const field = useRef<HTMLInputElement>(null);
  const [secret, setSecret] = useState("");
  // The secret is not the command's input, which the cache would keep.
  const answer = useCommand((goesOn: boolean) => {
    const typed = kind === "secret" ? secret : "yes";
    setSecret("");
    return answerLogin(host, id, goesOn ? typed : null);
  });
  useEffect(() => {
    if (takesFocus) field.current?.focus();
  }, [takesFocus]);
  const sent = (answer.isPending || answer.isSuccess) && "Your answer is on its way";
  function submit(event: FormEvent): void {
    event.preventDefault();
    if (!sent) answer.mutate(true);
  }
  return (
    <Notice tone="attention" icon={KeyRound}>
      <form className="login-question" aria-label={`Login to ${host}`} onSubmit={submit}>
        <p>
          <strong>
            {is_repeat
              ? `That was not accepted, and the login to ${host} asks again.`
              : `The login to ${host} asks this.`}
          </strong>{" "}
          These are the words of ssh or of that host, and not Watchbill’s.
        </p>
        <pre className="well">
          <Verbatim text={text.trim()} />
        </pre>
        <div className="login-answer">
          {kind === "secret" ? (
            <input
              ref={field}
              type="password"
              className="field"
              aria-label={`Answer for ${host}`}
              placeholder="It goes to ssh, and is not kept"
              autoComplete="off"
              value={secret}
              onChange={({ target }) => setSecret(target.value)}
            />
          ) : (
            <span className="spacer">
              {kind === "confirm" && "Trust only a fingerprint that you expect."}
            </span>
          )}
          <Button disabledBecause={sent} onClick={() => answer.mutate(false)}>
            Cancel the login
          </Button>
          {kind === "secret" && (
            <Button type="submit" disabledBecause={sent}>
              Send to ssh
            </Button>
          )}
          {kind === "confirm" && (
            <Button disabledBecause={sent} onClick={() => answer.mutate(true)}>
              Yes, go on
            </Button>
          )}
        </div>
        <Failure error={answer.error} />
      </form>
    </Notice>
  );
}
