import { Redo2, TriangleAlert, Undo2 } from "lucide-react";
import type { ReactElement } from "react";
import type { Approval, ApprovalKind, Saved } from "../../bindings";
import { Button } from "../../design/Button";
import { CommandLine } from "../../design/CommandLine";
import { CopyButton } from "../../design/CopyButton";
import { Fact } from "../../design/Facts";
import { Failure } from "../../design/Failure";
import { Prose } from "../../design/Prose";
import { plural } from "../../design/text/plural";
import { fullTime } from "../../design/text/time";
import { Verbatim } from "../../design/Verbatim";
import { Path } from "../../entities/Path";
import { undoRequest } from "../../estate/inbox";
import { useOverview } from "../../estate/projects";
import { useCommand } from "../../estate/useCommand";
import { hasExpired } from "./expiry";
import "./loss.css";

const UNDO = { act: "Undo", back: "Take back the undo", can: "Can be undone", done: "Undone" };
/** A loss's outcome says that it was restored, so its row needs no mark for that. */
const RESTORE = { act: "Restore", back: "Take back the restore", can: "Can be restored", done: "" };

function wordsFor(kind: ApprovalKind): typeof UNDO {
  return kind === "loss" ? RESTORE : UNDO;
}

/** On a card: whether a yes could be taken back. */
export function UndoPromise({ loss }: Approval): ReactElement {
  if (!loss) return <>None. Watchbill saves nothing before this runs.</>;
  const kept = `kept for ${plural(loss.keep_days, "day")}`;
  const isWhole = loss.unsaved.length === 0 && loss.unmeasured.length === 0;
  return (
    <div className="loss">
      {loss.saves_work && (
        <p>
          {isWhole ? "Yes. The work is" : "In part. Some of the work is"} saved first, and {kept}.
          {loss.untracked_count > 0 && " Build output and caches are not."}
        </p>
      )}
      {loss.saves_tip && (
        <p>
          By hand. The tip last seen is {kept}, with the command that puts it back. What others have pushed
          since is not.
        </p>
      )}
      {!loss.saves_work && !loss.saves_tip && <p>None. Watchbill saves nothing before this runs.</p>}
      <Warnings lines={loss.unsaved} label="Can’t be saved" />
    </div>
  );
}

function Warnings({ lines, label }: { lines: string[]; label: string }): ReactElement {
  return (
    <>
      {lines.map((what) => (
        <p key={what} className="loss-mark" data-tone="danger">
          <TriangleAlert aria-hidden />
          <span>
            {label}: <Verbatim text={what} />.
          </span>
        </p>
      ))}
    </>
  );
}

/** In the history: what was saved, and the ways to bring it back. */
export function SavedWork({ id, kind, project, loss, saved, save_failure }: Approval): ReactElement | null {
  if (save_failure) {
    return (
      <Fact label="Not saved">
        <Prose text={save_failure} />
      </Fact>
    );
  }
  if (!loss || !saved) return null;
  if (hasExpired(saved)) {
    return <Fact label="Undo">What was saved expired on {fullTime(saved.expires_at)}.</Fact>;
  }
  return (
    <Fact label="Undo">
      <div className="loss">
        {loss.saves_work && <UndoButton id={id} kind={kind} saved={saved} />}
        {saved.commands.map((command) => (
          <div key={command} className="loss">
            <div className="undo-row">
              <p>
                Run this in the project’s folder
                <Folder project={project} /> to put the remote branch back. It works until{" "}
                {fullTime(saved.expires_at)}.
              </p>
              <CopyButton label="Copy command" text={command} />
            </div>
            <CommandLine command={command} />
          </div>
        ))}
        <Warnings lines={loss.unsaved} label="Not saved" />
      </div>
    </Fact>
  );
}

function Folder({ project }: { project: string }): ReactElement | null {
  const root = useOverview().data?.projects.find(({ id }) => id === project)?.root;
  if (!root) return null;
  return (
    <>
      , <Path path={root} />,
    </>
  );
}

function UndoButton({ id, kind, saved }: { id: string; kind: ApprovalKind; saved: Saved }): ReactElement {
  const { act, back } = wordsFor(kind);
  const undo = useCommand((snapshot: string) => undoRequest(id, snapshot));
  const isUndone = saved.state === "UNDONE";
  const skipped = saved.skipped ?? [];
  const done = skipped.length > 0 ? "Only part of the work is back." : "The work is back.";
  return (
    <>
      <div className="undo-row">
        <p role="status">
          {isUndone
            ? `${done} What it replaced is kept`
            : "Puts the saved work back, and saves what it replaces. Kept"}{" "}
          until {fullTime(saved.expires_at)}.
        </p>
        <Button
          icon={isUndone ? Redo2 : Undo2}
          disabledBecause={undo.isPending && "The files are being put back"}
          onClick={(event) => event.detail < 2 && undo.mutate(saved.snapshot)}
        >
          {undo.isPending ? "Restoring…" : isUndone ? back : act}
        </Button>
      </div>
      <Warnings lines={skipped} label="Left as it was" />
      <Failure error={undo.error} />
    </>
  );
}

/** On a row of the history, so that what can be undone is found without opening each. */
export function SavedMark({ kind, loss, saved }: Approval): ReactElement | null {
  if (!saved || hasExpired(saved)) return null;
  const { can, done } = wordsFor(kind);
  const kept = loss?.saves_work ? can : "Old tip kept";
  const undone = saved.skipped?.length ? "Only part is back" : done;
  const mark = saved.state === "UNDONE" ? undone : kept;
  if (!mark) return null;
  return (
    <span className="saved-mark">
      <Undo2 aria-hidden />
      {mark}
    </span>
  );
}
