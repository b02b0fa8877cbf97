import { Sparkles } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Advice, Adviser, SessionId } from "../../bindings";
import { Badge } from "../../design/Badge";
import { Button } from "../../design/Button";
import { Dialog } from "../../design/Dialog";
import { Failure } from "../../design/Failure";
import { plural } from "../../design/text/plural";
import { useDraft } from "../../design/text/useDraft";
import { Verbatim } from "../../design/Verbatim";
import { Working } from "../../design/Working";
import { askAdvice, useAdviceSettings } from "../../estate/advice";
import { whyOnlyHere } from "../../estate/hosts";
import { useCommand } from "../../estate/useCommand";
import "./AskModel.css";

export function AskModel({ peer }: { peer: SessionId }): ReactElement {
  const adviser = useAdviceSettings().data?.adviser;
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button
        icon={Sparkles}
        data-press={`ask ${peer}`}
        disabledBecause={whyOnlyHere(peer) || (!adviser && "Set a model first, in Settings under Model")}
        onClick={() => setOpen(true)}
      >
        Ask a model
      </Button>
      {isOpen && adviser && (
        <Question key={peer} peer={peer} adviser={adviser} onClose={() => setOpen(false)} />
      )}
    </>
  );
}

interface QuestionProps {
  peer: SessionId;
  adviser: Adviser;
  onClose: () => void;
}

function Question({ peer, adviser: { model, endpoint }, onClose }: QuestionProps): ReactElement {
  const [question, setQuestion] = useDraft(`advice:${peer}`);
  const ask = useCommand(() => askAdvice(peer, question));
  const obstacle =
    (ask.isPending && "Waiting for the model") || (!question.trim() && "Write a question first");
  const footer = (
    <>
      <Button variant="quiet" onClick={onClose}>
        Close
      </Button>
      <Button variant="primary" disabledBecause={obstacle} onClick={() => ask.mutate()}>
        Send question
      </Button>
    </>
  );
  return (
    <Dialog title="Ask a model" footer={footer} onClose={onClose}>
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
        <Verbatim text={`Your question and this snapshot go to ${model} at ${endpoint}.`} /> Its tokens count
        as spend.
      </p>
      {ask.isPending && <Working>Waiting for the model</Working>}
      <Failure error={ask.error} />
      {ask.data && <Answer advice={ask.data} />}
    </Dialog>
  );
}

function Answer({ advice: { text, tokens, is_cut } }: { advice: Advice }): ReactElement {
  return (
    <section className="advice" aria-label="Advice" aria-live="polite">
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
