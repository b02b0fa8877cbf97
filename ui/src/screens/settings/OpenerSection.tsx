import { type ReactElement, useState } from "react";
import type { OpenerSettings } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Section } from "../../design/Section";
import { Unread } from "../../design/Unread";
import { setOpenerCommands, useOpenerSettings } from "../../estate/desktop";
import { useCommand } from "../../estate/useCommand";
import "../../entities/opener/opener.css";

const FIELDS = [
  { name: "editor", label: "Editor" },
  { name: "terminal", label: "Terminal" },
] as const;

export function OpenerSection(): ReactElement {
  const { data, error } = useOpenerSettings();
  return (
    <Section
      title="Editor and terminal"
      about="What opens a checkout: a program and its options. The editor is given the folder, and both start in it."
    >
      <Unread data={data} error={error} />
      {data && <CommandsForm {...data} />}
    </Section>
  );
}

function CommandsForm({ chosen, found }: OpenerSettings): ReactElement {
  const [typed, setTyped] = useState(chosen);
  const save = useCommand(setOpenerCommands);
  const isSaved = FIELDS.every(({ name }) => typed[name].trim() === chosen[name]);
  const obstacle = (save.isPending && "Saving") || (isSaved && "Nothing has changed");
  return (
    <>
      <form
        className="opener-commands"
        onSubmit={(event) => {
          event.preventDefault();
          if (!obstacle) save.mutate(typed);
        }}
      >
        {FIELDS.map(({ name, label }) => (
          <label key={name}>
            {label}
            <input
              className="field"
              autoComplete="off"
              spellCheck={false}
              placeholder={found[name] ? `Found: ${found[name]}` : "None was found"}
              value={typed[name]}
              onChange={({ target }) => setTyped({ ...typed, [name]: target.value })}
            />
          </label>
        ))}
        <Button type="submit" disabledBecause={obstacle}>
          Save commands
        </Button>
      </form>
      <Failure error={save.error} />
    </>
  );
}
