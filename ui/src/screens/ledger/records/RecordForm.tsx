import { ChevronDown } from "lucide-react";
import type { ReactElement } from "react";
import type { Record as ProjectRecord, RecordKind } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { Menu, MenuItem } from "../../../design/Menu";
import { useDraft, useDraftChoice } from "../../../design/text/useDraft";
import { addRecord } from "../../../estate/ledger";
import { useCommand } from "../../../estate/useCommand";
import { RECORD_KIND_NAMES, RECORD_KINDS } from "./words";

interface RecordFormProps {
  project: string;
  /** The record that the new one supersedes. */
  replaces?: ProjectRecord;
  onDone: () => void;
}

export function RecordForm({ project, replaces, onDone }: RecordFormProps): ReactElement {
  const name = `record:${project}:${replaces?.id ?? "new"}`;
  const [text, setText] = useDraft(name);
  const [evidence, setEvidence] = useDraft(`${name}:evidence`);
  const [kind, setKind] = useDraftChoice<RecordKind>(
    `${name}:kind`,
    replaces?.kind ?? "decision",
    (it) => it in RECORD_KINDS,
  );
  const add = useCommand(async () => {
    const record = { kind, text, evidence: evidence.trim() || null, supersedes: replaces?.id ?? null };
    await addRecord(project, record);
    setText("");
    setEvidence("");
    onDone();
  });
  const obstacle = text.trim() === "" ? "Write the record first" : add.isPending && "Saving";
  const { label, icon, prompt } = RECORD_KINDS[kind];

  return (
    <>
      <form
        className="composer record-form"
        onSubmit={(event) => {
          event.preventDefault();
          if (!obstacle) add.mutate();
        }}
      >
        <Menu
          trigger={
            <Button icon={icon} aria-label={`Kind: ${label}`}>
              {label}
              <ChevronDown aria-hidden />
            </Button>
          }
        >
          {RECORD_KIND_NAMES.map((choice) => (
            <MenuItem
              key={choice}
              icon={RECORD_KINDS[choice].icon}
              chosen={choice === kind}
              onSelect={() => setKind(choice)}
            >
              {RECORD_KINDS[choice].label}
            </MenuItem>
          ))}
        </Menu>
        <input
          className="field"
          aria-label={replaces ? `What replaces ${replaces.id}` : "New record"}
          data-show={replaces ? undefined : "new record"}
          placeholder={replaces ? "What holds instead?" : prompt}
          autoComplete="off"
          // biome-ignore lint/a11y/noAutofocus: the button that opened the form is gone, and the focus with it.
          autoFocus={replaces !== undefined}
          readOnly={add.isPending}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <input
          className="field record-form-evidence"
          aria-label={replaces ? `Evidence against ${replaces.id}` : "Evidence"}
          placeholder="Evidence, if any"
          title="A file, a commit or a command"
          autoComplete="off"
          readOnly={add.isPending}
          value={evidence}
          onChange={(event) => setEvidence(event.target.value)}
        />
        {replaces && (
          <Button variant="quiet" onClick={onDone}>
            Cancel
          </Button>
        )}
        <Button type="submit" variant="primary" disabledBecause={obstacle}>
          {replaces ? `Supersede ${replaces.id}` : "Add record"}
        </Button>
      </form>
      <Failure error={add.error} />
    </>
  );
}
