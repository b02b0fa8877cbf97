import { Check, GitMerge, type LucideIcon, MessageSquareReply, RotateCw } from "lucide-react";
import { Fragment, type ReactElement, useState } from "react";
import type { TaskDetail } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { plural } from "../../../design/text/plural";
import { Working } from "../../../design/Working";
import { acceptTask, auditTask, cancelTaskRun, integrateTask, reviewTask } from "../../../estate/audits";
import { recoverTasks, sendTaskAgain } from "../../../estate/delegation";
import { useCommand } from "../../../estate/useCommand";
import { useNavigation } from "../../../navigation/place";
import { LANDINGS, LandingChoice } from "../LandingChoice";
import { CorrectionDialog } from "./dialogs/CorrectionDialog";
import { RetryDialog } from "./dialogs/RetryDialog";
import { WaiverDialog } from "./dialogs/WaiverDialog";
import { type Act, offersFor } from "./offers";
import { Destination } from "./pull-request/Destination";
import { useTaskLanding } from "./pull-request/useTaskLanding";
import { Steps } from "./Steps";
import type { CorrectionDraft } from "./useCorrection";

const ICONS: Partial<Record<Act, LucideIcon>> = {
  Accept: Check,
  "Accept and land": GitMerge,
  "Request correction": MessageSquareReply,
  "Audit again": RotateCw,
  Integrate: GitMerge,
  Retry: RotateCw,
};

/** The palette leads to these, and leaves them for the owner to press beside the evidence. */
const DECISIVE: Act[] = ["Accept", "Accept and land", "Pass review", "Integrate", "Settle the lease"];

const lands = (act: Act): boolean => act === "Accept and land" || act === "Integrate";

interface DecisionsProps {
  detail: TaskDetail;
  draft: CorrectionDraft;
  /** A refusal can mean that the page is behind. */
  onRefused: () => void;
}

export function Decisions({ detail, draft, onRefused }: DecisionsProps): ReactElement {
  const { task, project, id, verdict, commit, worker } = detail;
  const { go } = useNavigation();
  const [dialog, setDialog] = useState<"waiver" | "correction" | "retry">();
  const [retryError, setRetryError] = useState<Error | null>(null);
  const offers = offersFor(detail);
  const isOffered = offers.some(({ act }) => lands(act));
  const { method, setMethod, route, obstacle } = useTaskLanding(task, isOffered);
  const run = useCommand((command: () => Promise<unknown>) => command());
  const send = useCommand(() => sendTaskAgain(project, id, null));
  const call = (command: () => Promise<unknown>): void => run.mutate(command, { onError: onRefused });
  const close = (): void => setDialog(undefined);

  const acts: Record<Act, () => void> = {
    Accept: () => (verdict === "ELIGIBLE" ? call(() => acceptTask(project, id, null)) : setDialog("waiver")),
    "Accept and land": () => call(() => integrateTask(project, id, method)),
    "Request correction": () => setDialog("correction"),
    "Pass review": () => call(() => reviewTask(project, id, true, null, commit ?? "")),
    "Audit again": () => call(() => auditTask(project, id)),
    "Cancel audit": () => call(() => cancelTaskRun(project, id)),
    Integrate: () => call(() => integrateTask(project, id, method)),
    "Cancel start": () => call(() => cancelTaskRun(project, id)),
    "Cancel integration": () => call(() => cancelTaskRun(project, id)),
    Retry: () => setDialog("retry"),
    "Settle the lease": () => call(() => recoverTasks(project)),
    "Show the worker": () => go({ screen: "Sessions", session: worker }),
    "Open the Inbox": () => go({ screen: "Inbox" }),
  };
  function press(act: Act): void {
    run.reset();
    send.reset();
    setRetryError(null);
    acts[act]();
  }

  function labelOf(act: Act): string {
    const isUpdate = method === "pull_request" && task.pull_request?.state === "OPEN";
    if (act === "Accept and land")
      return `Accept and ${isUpdate ? "update its pull request" : LANDINGS[method].verb}`;
    if (act !== "Integrate" || method !== "pull_request") return act;
    return isUpdate ? "Update its pull request" : "Open a pull request";
  }

  const comments = draft.correction.comments.length;
  const pending = (run.isPending || send.isPending) && "What you asked for is under way";
  const isRetrying = dialog === "retry" && offers.some(({ act }) => act === "Retry");
  return (
    <>
      <div className="task-decisions">
        {offers.map(({ act, label = labelOf(act), primary, disabledBecause }) => (
          <Fragment key={act}>
            <Button
              variant={primary ? "primary" : "plain"}
              icon={ICONS[act]}
              aria-label={label}
              {...(DECISIVE.includes(act) ? { "data-show": `act ${act}` } : { "data-press": `act ${act}` })}
              title={
                act === "Accept" && verdict !== "ELIGIBLE"
                  ? "It will ask for your reason, as a waiver"
                  : undefined
              }
              disabledBecause={disabledBecause || pending || (lands(act) && obstacle)}
              onClick={() => press(act)}
            >
              {label}
              {act === "Request correction" && comments > 0 && (
                <span className="task-count" title={plural(comments, "comment")}>
                  {comments}
                </span>
              )}
            </Button>
            {lands(act) && <LandingChoice method={method} onChoose={setMethod} />}
          </Fragment>
        ))}
        <Steps task={task} />
      </div>
      {route && <Destination task={task} route={route} />}
      {send.isPending && <Working>Sending the correction</Working>}
      <Failure error={run.error ?? send.error ?? (task.state === "READY" ? retryError : null)} />
      {dialog === "waiver" && <WaiverDialog task={task} onClose={close} />}
      {dialog === "correction" && (
        <CorrectionDialog task={task} draft={draft} onRecorded={() => send.mutate()} onClose={close} />
      )}
      {isRetrying && <RetryDialog task={task} onFailure={setRetryError} onClose={close} />}
    </>
  );
}
