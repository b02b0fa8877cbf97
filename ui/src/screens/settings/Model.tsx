import { Check } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { AdviceGrant, Adviser, KeySource } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Badge } from "../../design/Badge";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Section } from "../../design/Section";
import { type Segment, Segmented } from "../../design/Segmented";
import { Unread } from "../../design/Unread";
import { Verbatim } from "../../design/Verbatim";
import { revokeAdvice, setAdviser, useAdviceSettings } from "../../estate/advice";
import { useCommand } from "../../estate/useCommand";
import "./Model.css";

const SOURCES: Segment<KeySource["from"]>[] = [
  { value: "none", label: "No key" },
  { value: "keychain", label: "Keychain" },
  { value: "variable", label: "Variable" },
];

export function Model(): ReactElement {
  const { data, error } = useAdviceSettings();
  if (!data) return <Unread error={error} />;
  return (
    <>
      <Section
        title="Model for consulting"
        about="Answers one question about what a peer published, when you allow it. Any OpenAI-compatible endpoint will do."
      >
        <AdviserForm key={JSON.stringify(data.adviser)} saved={data.adviser} />
      </Section>
      <Section
        title="Sessions that may ask without a card"
        about="A grant ends when its session closes, or when you change the model."
      >
        <ul className="panel">
          {data.grants.map((grant) => (
            <Grant key={grant.session} grant={grant} />
          ))}
          {data.grants.length === 0 && <li className="faint">None. Each question comes to your Inbox.</li>}
        </ul>
      </Section>
    </>
  );
}

/** Keeps no draft, since a key can be pasted into any of its fields. */
function AdviserForm({ saved }: { saved: Adviser | null }): ReactElement {
  const [endpoint, setEndpoint] = useState(saved?.endpoint ?? "");
  const [model, setModel] = useState(saved?.model ?? "");
  const [from, setFrom] = useState(saved?.key.from ?? "none");
  const [name, setName] = useState(saved?.key.from === "variable" ? saved.key.name : "");
  const [key, setKey] = useState("");
  const typed: Adviser = { endpoint, model, key: from === "variable" ? { from, name } : { from } };
  const newKey = (from === "keychain" && key) || null;
  const save = useCommand(async (adviser: Adviser | null) => {
    await setAdviser(adviser, newKey);
    setKey("");
  });
  const isSaved = JSON.stringify(typed) === JSON.stringify(saved) && !newKey;
  const obstacle = (save.isPending && "Saving") || (isSaved && "Nothing has changed");
  return (
    <form
      className="panel adviser"
      onSubmit={(event) => {
        event.preventDefault();
        if (!obstacle) save.mutate(typed);
      }}
    >
      <Field label="Endpoint" hint="http://localhost:11434/v1" value={endpoint} onChange={setEndpoint} />
      <Field label="Model" hint="Its name at that endpoint" value={model} onChange={setModel} />
      <div>
        <span>Key from</span>
        <Segmented label="Key from" segments={SOURCES} value={from} onChange={setFrom} />
      </div>
      {from === "variable" && (
        <Field label="Variable" hint="Its name, such as OPENAI_API_KEY" value={name} onChange={setName} />
      )}
      {from === "keychain" && (
        <Field
          label="Key"
          type="password"
          hint={
            saved?.key.from === "keychain"
              ? "Leave empty to keep the saved key"
              : "Goes to your keychain only"
          }
          value={key}
          onChange={setKey}
        />
      )}
      {save.error && (
        <section>
          <Failure error={save.error} />
        </section>
      )}
      <footer>
        {isSaved && (
          <Badge tone="neutral" icon={Check}>
            Saved
          </Badge>
        )}
        <span className="spacer" />
        {saved && (
          <Button variant="quiet" onClick={() => save.mutate(null)}>
            Remove model
          </Button>
        )}
        <Button type="submit" variant="primary" disabledBecause={obstacle}>
          Save model
        </Button>
      </footer>
    </form>
  );
}

interface FieldProps {
  label: string;
  hint: string;
  type?: "password";
  value: string;
  onChange: (value: string) => void;
}

function Field({ label, hint, type, value, onChange }: FieldProps): ReactElement {
  return (
    <label>
      <span>{label}</span>
      <input
        className="field"
        type={type}
        placeholder={hint}
        autoComplete="off"
        spellCheck={false}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </label>
  );
}

function Grant({ grant: { session, title, granted_at } }: { grant: AdviceGrant }): ReactElement {
  const revoke = useCommand(() => revokeAdvice(session));
  return (
    <li className="advice-grant">
      <strong className="truncate">
        <Verbatim text={title} />
      </strong>
      <span className="faint spacer">
        allowed <Ago at={granted_at} />
      </span>
      <Failure error={revoke.error} />
      <Button aria-label={`Revoke ${title}`} onClick={() => revoke.mutate()}>
        Revoke
      </Button>
    </li>
  );
}
