import { Anchor, Tag } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Session } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { Switch } from "../../../design/Switch";
import { setProjectWatchOnly } from "../../../estate/projects";
import { makeMain, setSessionRole, setSessionWatchOnly } from "../../../estate/sessions";
import { useCommand } from "../../../estate/useCommand";
import { useNavigation } from "../../../navigation/place";
import { LabelDialog } from "./LabelDialog";

export function Controls({ session }: { session: Session }): ReactElement {
  const project = useNavigation().projects.find(({ id }) => id === session.project);
  const [isEditing, setEditing] = useState(false);
  const { mutate: run, error } = useCommand((command: () => Promise<unknown>) => command());
  const closed = session.status === "CLOSED" && "This session has closed";
  return (
    <section className="inspector-controls" aria-label="Controls">
      <Failure error={error} />
      {!closed && (
        <Switch
          label="Watch only"
          description="Record this session, but stop nothing"
          checked={session.watch_only}
          onChange={(on) => run(() => setSessionWatchOnly(session.id, on))}
        />
      )}
      {project && !closed && (
        <Switch
          label="Whole project"
          description={`Watch only, for all of ${project.name}`}
          checked={project.watch_only}
          onChange={(on) => run(() => setProjectWatchOnly(project.id, on))}
        />
      )}
      <div className="inspector-buttons">
        <Button icon={Tag} data-press="role" disabledBecause={closed} onClick={() => setEditing(true)}>
          Role
        </Button>
        <Button
          icon={Anchor}
          data-press="make main"
          disabledBecause={closed || (session.role === "MAIN" && "It is MAIN already")}
          onClick={() => run(() => makeMain(session.id))}
        >
          Make MAIN
        </Button>
      </div>
      {isEditing && (
        <LabelDialog
          label="Role"
          help="What this session is for, such as QA or DOCS. Other sessions know it by this, unless you have renamed it."
          initial={session.role}
          save={(role) => setSessionRole(session.id, role)}
          onClose={() => setEditing(false)}
        />
      )}
    </section>
  );
}
