import { ChevronDown } from "lucide-react";
import type { ReactElement } from "react";
import type { EntryKind } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Menu, MenuItem } from "../../design/Menu";
import { useDraft, useDraftChoice } from "../../design/text/useDraft";
import { addEntry } from "../../estate/ledger";
import { useCommand } from "../../estate/useCommand";
import { KIND_NAMES, KINDS } from "./kinds";

export function Composer({ project, onAdded }: { project: string; onAdded: () => void }): ReactElement {
  const [text, setText] = useDraft(`entry:${project}`);
  const [kind, setKind] = useDraftChoice<EntryKind>(`entry:${project}:kind`, "note", (it) => it in KINDS);
  const add = useCommand(async () => {
    await addEntry(project, kind, text);
    setText("");
  });
  const obstacle = text.trim() === "" ? "Write the entry first" : add.isPending && "Saving";

  return (
    <>
      <form
        className="composer"
        onSubmit={(event) => {
          event.preventDefault();
          if (!obstacle) add.mutate(undefined, { onSuccess: onAdded });
        }}
      >
        <Menu
          trigger={
            <Button icon={KINDS[kind].icon} aria-label={`Kind: ${KINDS[kind].label}`}>
              {KINDS[kind].label}
              <ChevronDown aria-hidden />
            </Button>
          }
        >
          {KIND_NAMES.filter((name) => name !== "cushion").map((name) => (
            <MenuItem
              key={name}
              icon={KINDS[name].icon}
              chosen={name === kind}
              onSelect={() => setKind(name)}
            >
              {KINDS[name].label}
            </MenuItem>
          ))}
        </Menu>
        <input
          className="field"
          aria-label="New entry"
          data-show="new entry"
          placeholder="What should the next session know?"
          autoComplete="off"
          readOnly={add.isPending}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <Button type="submit" variant="primary" disabledBecause={obstacle}>
          Add entry
        </Button>
      </form>
      <Failure error={add.error} />
    </>
  );
}
