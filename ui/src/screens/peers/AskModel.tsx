import { Sparkles } from "lucide-react";
import { type ReactElement, useState } from "react";
import { type Advice, type Adviser, commands, type SessionId } from "../../bindings";
import { Badge } from "../../design/Badge";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Modal } from "../../design/Modal";
import { Verbatim } from "../../design/Verbatim";
import { Working } from "../../design/Working";
import { useAdviceSettings } from "../../estate/adviceQueries";
import { useCommand } from "../../estate/useCommand";
import { plural } from "../../text/plural";
import { useDraft } from "../../text/useDraft";
import "./AskModel.css";

export function AskModel({ peer }: { peer: SessionId }): ReactElement {
  const adviser = useAdviceSettings().data?.adviser;
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button
        icon={Sparkles}
        disabledBecause={!adviser && "Set a model first, in Settings under Model"}
        onClick={() => setOpen(true)}
      >
        Ask a model
      </Button>
      {isOpen && adviser && (
        <Dialog key={peer} peer={peer} adviser={adviser} onClose={() => setOpen(false)} />
      )}
    </>
  );
}

interface DialogProps {
  peer: SessionId;
  adviser: Adviser;
  onClose: () => void;
}

function Dialog({ peer, adviser: { model, endpoint }, onClose }: DialogProps): ReactElement {
  const [question, setQuestion] = useDraft(`advice:${peer}`);
  const ask = useCommand(() => commands.askAdvice(peer, question));
  const obstacle =
    (ask.isPending && "Waiting for the model") || (!question.trim() && "Write a question first");
  return (
    <Modal label="Ask a model" onClose={onClose}>
      <div className="ask-model">
        <h2>Ask a model</h2>
        <textarea
          className="field"
          aria-label="Your question"
          placeholder="One question about what this session published"
          rows={3}
          readOnly={ask.isPending}
          value={question}
          onChange={({ target }) => setQuestion(target.value)}
        />
        <p className="faint">
          <Verbatim text={`Your question and this snapshot go to ${model} at ${endpoint}.`} /> Its tokens
          count as spend.
        </p>
        {ask.isPending && <Working>Waiting for the model</Working>}
        <Failure error={ask.error} />
        {ask.data && <Answer advice={ask.data} />}
        <footer>
          <Button variant="quiet" onClick={onClose}>
            Close
          </Button>
          <Button variant="primary" disabledBecause={obstacle} onClick={() => ask.mutate()}>
            Send question
          </Button>
        </footer>
      </div>
    </Modal>
  );
}

function Answer({ advice: { text, tokens, is_cut } }: { advice: Advice }): ReactElement {
  return (
    <section aria-label="Advice" aria-live="polite">
      <header>
        <Badge tone="accent" icon={Sparkles}>
          Advice
        </Badge>
        <span className="faint spacer">Not the session’s word, and it can be wrong.</span>
        <span className="faint">
          {is_cut && "Cut short · "}
          {tokens ? plural(tokens.input + tokens.output, "token") : "Tokens unknown"}
        </span>
      </header>
      <div className="quoted-text">
        <Verbatim text={text} />
      </div>
    </section>
  );
}
