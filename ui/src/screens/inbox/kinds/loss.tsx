// Work that a call has already wiped. Nobody waits, and there is nothing to approve.

import { ArchiveRestore, FileX, Minus, Redo2 } from "lucide-react";
import type { ReactElement } from "react";
import type { Approval } from "../../../bindings";
import { Button } from "../../../design/Button";
import { CommandLine } from "../../../design/CommandLine";
import { Fact } from "../../../design/Facts";
import { Failure } from "../../../design/Failure";
import type { Wording } from "../../../design/look";
import { Prose } from "../../../design/Prose";
import { fullTime } from "../../../design/text/time";
import { declineRequest, undoRequest } from "../../../estate/inbox";
import { useCommand } from "../../../estate/useCommand";
import { hasExpired } from "../expiry";
import { WouldLose } from "../WouldLose";
import type { Kind } from "./kind";
import { SummaryLine, Where } from "./parts";

const WIPED: Wording = {
  label: "Already ran",
  meaning: "The call has run, and the session is not waiting.",
  icon: FileX,
  tone: "attention",
};
const RESTORED: Wording = {
  label: "Restored",
  meaning: "You put the wiped work back.",
  icon: ArchiveRestore,
  tone: "good",
};
const LEFT: Wording = {
  label: "Left as it is",
  meaning: "You left the files as the call made them.",
  icon: Minus,
  tone: "neutral",
};
const TAKEN_BACK: Wording = {
  label: "Restore taken back",
  meaning: "You restored the work, and then took that back.",
  icon: Redo2,
  tone: "neutral",
};

/** Its state keeps the first answer. The history can restore it, or take that back, afterwards. */
export function lossOutcome({ state, saved }: Approval): Wording {
  if (saved?.state === "UNDONE") return RESTORED;
  if (state === "WAITING" || state === "UNANSWERED") return WIPED;
  if (state === "USED") return saved?.state === "KEPT" ? TAKEN_BACK : RESTORED;
  if (!saved || hasExpired(saved)) return LEFT;
  return { ...LEFT, meaning: `${LEFT.meaning} The work can still be restored, from the history.` };
}

function RestorePromise({ saved }: Approval): ReactElement {
  if (!saved || hasExpired(saved)) return <>None. What was saved has expired.</>;
  return (
    <>
      Restore puts these files back, and saves what it replaces. They are kept until{" "}
      {fullTime(saved.expires_at)}.
    </>
  );
}

function RestoreOrLeave({ approval: { id, digest, saved } }: { approval: Approval }): ReactElement {
  const answer = useCommand((snapshot: string | null) =>
    snapshot === null ? declineRequest(id, digest) : undoRequest(id, snapshot),
  );
  const sent = (answer.isPending || answer.isSuccess) && "It is under way";
  return (
    <>
      <div className="card-row">
        <span className="spacer faint">If you leave it, it can still be restored from the history.</span>
        <Button disabledBecause={sent} onClick={() => answer.mutate(null)}>
          Leave it
        </Button>
        <Button
          icon={ArchiveRestore}
          disabledBecause={sent || ((!saved || hasExpired(saved)) && "What was saved has expired")}
          onClick={() => saved && answer.mutate(saved.snapshot)}
        >
          {answer.isPending && answer.variables ? "Restoring…" : "Restore"}
        </Button>
      </div>
      <Failure error={answer.error} />
    </>
  );
}

export const LOSS: Kind = {
  icon: FileX,
  from: "wiped by",
  Line: SummaryLine,
  Subject: ({ detail }) => <CommandLine command={detail} />,
  Grounds: ({ reason, folder, loss }) => (
    <>
      <Fact label="What happened">
        <Prose text={reason} />
      </Fact>
      <Where folder={folder} />
      {loss && (
        <Fact label="Wiped">
          <WouldLose loss={loss} />
        </Fact>
      )}
    </>
  ),
  undo: RestorePromise,
  Buttons: RestoreOrLeave,
};
