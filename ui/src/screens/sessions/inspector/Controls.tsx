import { Anchor, Pencil, Tag } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import type { Session } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { Switch } from "../../../design/Switch";
import { setProjectWatchOnly } from "../../../estate/projects";
import { makeMain, renameSession, setSessionRole, setSessionWatchOnly } from "../../../estate/sessions";
import { useCommand } from "../../../estate/useCommand";
import { useNavigation } from "../../../navigation/place";
import { LabelDialog } from "./LabelDialog";

export function Controls({ session, children }: { session: Session; children: ReactNode }): ReactElement {
  const project = useNavigation().projects.find(({ id }) => id === session.project);
  const [editing, setEditing] = useState<"title" | "role" | null>(null);
  const { mutate: run, error } = useCommand((command: () => Promise<unknown>) => command());
  const closed = session.status === "CLOSED" && "This session has closed";
  const stopEditing = (): void => setEditing(null);
  return (
    <footer className="inspector-controls">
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
      {children}
      <div className="inspector-buttons">
        <Button icon={Pencil} data-press="rename" onClick={() => setEditing("title")}>
          Rename
        </Button>
        <Button icon={Tag} data-press="role" disabledBecause={closed} onClick={() => setEditing("role")}>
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
      {editing === "title" && (
        <LabelDialog
          label="Title"
          help="Your title always wins: no change of role replaces it."
          initial={session.title}
          save={(title) => renameSession(session.id, title)}
          onClose={stopEditing}
        />
      )}
      {editing === "role" && (
        <LabelDialog
          label="Role"
          help="What this session is for, such as QA or DOCS. It becomes part of the title, unless you have renamed it."
          initial={session.role}
          save={(role) => setSessionRole(session.id, role)}
          onClose={stopEditing}
        />
      )}
    </footer>
  );
}
