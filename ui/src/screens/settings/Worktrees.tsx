import { Folder, GitBranch, Plus, Trash2 } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Project, Removal, Worktree } from "../../bindings";
import { Badge } from "../../design/Badge";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { shortCommit } from "../../design/text/commit";
import { plural } from "../../design/text/plural";
import { useDraft } from "../../design/text/useDraft";
import { Unread } from "../../design/Unread";
import { Verbatim } from "../../design/Verbatim";
import { Working } from "../../design/Working";
import { OpenMenu } from "../../entities/opener/OpenMenu";
import { Path } from "../../entities/Path";
import { TimelineButton } from "../../entities/timeline/TimelineButton";
import { addWorktree, useWorktrees } from "../../estate/checkouts";
import { hostOf, idOn } from "../../estate/hosts";
import { useCommand } from "../../estate/useCommand";
import { RemovedWorktree } from "./RemovedWorktree";
import { RemoveWorktree } from "./RemoveWorktree";

export function Worktrees({ project }: { project: Project }): ReactElement {
  return (
    <section className="worktrees" aria-label="Worktrees">
      <h4 className="section-title">{project.is_git ? "Worktrees" : "Folder"}</h4>
      <MainCheckout project={project} />
      {project.is_git && !project.disconnected && <Linked project={project.id} />}
    </section>
  );
}

/** Drawn without asking git, since its timeline matters most when the repository is gone. */
function MainCheckout({ project: { id, name, root, is_git } }: { project: Project }): ReactElement {
  return (
    <div className="main-checkout">
      <Folder aria-hidden />
      <strong>{is_git ? "Main checkout" : "Its files"}</strong>
      <span className="truncate spacer faint">
        <Path path={root} />
      </span>
      <TimelineButton project={id} of={{ of: "project", id }} checkout={root} name={name} />
    </div>
  );
}

function Linked({ project }: { project: string }): ReactElement {
  const { data, error, refetch } = useWorktrees(project);
  const [removing, setRemoving] = useState<Worktree | null>(null);
  const [removal, setRemoval] = useState<Removal | null>(null);
  function confirm(worktree: Worktree): void {
    setRemoving(worktree);
    // No event tells of the owner's own edits, and this is no moment to call a worktree clean that is not.
    refetch();
  }
  return (
    <>
      <Unread data={data} error={error} />
      <ul>
        {data
          ?.filter(({ is_main }) => !is_main)
          .map((worktree) => (
            <Row
              key={worktree.path}
              project={project}
              worktree={worktree}
              onRemove={() => confirm(worktree)}
            />
          ))}
      </ul>
      {removal && (
        <RemovedWorktree
          key={removal.saved}
          project={project}
          removal={removal}
          onDismiss={() => setRemoval(null)}
        />
      )}
      <AddWorktree project={project} />
      {removing && (
        <RemoveWorktree
          project={project}
          worktree={removing}
          onRemoved={setRemoval}
          onClose={() => setRemoving(null)}
        />
      )}
    </>
  );
}

interface RowProps {
  project: string;
  worktree: Worktree;
  onRemove: () => void;
}

function Row({ project, worktree, onRemove }: RowProps): ReactElement {
  const { id, path, head, uncommitted, sessions } = worktree;
  const name = head.branch ?? (head.commit ? `detached at ${shortCommit(head.commit)}` : "Unknown branch");
  return (
    <li>
      <GitBranch aria-hidden />
      <strong className="truncate">
        <Verbatim text={name} />
      </strong>
      <span className="truncate spacer faint">
        <Path path={path} />
      </span>
      {sessions.length > 0 && <Badge tone="accent">{plural(sessions.length, "session")}</Badge>}
      <span className="faint">{uncommittedWords(uncommitted)}</span>
      <TimelineButton project={project} of={{ of: "worktree", project, id }} checkout={path} name={name} />
      <OpenMenu checkout={{ of: "worktree", project, id }} name={name} />
      <Button
        variant="quiet"
        icon={Trash2}
        data-press={`remove ${idOn(hostOf(project), id)}`}
        aria-label={`Remove ${name}`}
        onClick={onRemove}
      />
    </li>
  );
}

function uncommittedWords(uncommitted: Worktree["uncommitted"]): string {
  if (uncommitted.state !== "KNOWN") return "Changes unknown";
  return uncommitted.value > 0 ? plural(uncommitted.value, "uncommitted file") : "Clean";
}

function AddWorktree({ project }: { project: string }): ReactElement {
  const [name, setName] = useDraft(`worktree:${project}`);
  const add = useCommand(async () => {
    await addWorktree(project, name);
    setName("");
  });
  const obstacle = (add.isPending && "Setting it up") || (!name.trim() && "Name it first");
  return (
    <>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!obstacle) add.mutate();
        }}
      >
        <input
          className="field"
          aria-label="New worktree’s name"
          data-show={`new worktree ${project}`}
          placeholder="A name for a new worktree and its branch"
          autoComplete="off"
          spellCheck={false}
          readOnly={add.isPending}
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        <Button type="submit" icon={Plus} disabledBecause={obstacle}>
          Add worktree
        </Button>
      </form>
      {add.isPending && <Working>Setting up the worktree</Working>}
      <Failure error={add.error} />
    </>
  );
}
