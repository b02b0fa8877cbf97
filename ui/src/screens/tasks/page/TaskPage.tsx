import { ArrowLeft, CircleAlert } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { ProjectId, TaskDetail, TaskId } from "../../../bindings";
import { Badge } from "../../../design/Badge";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { Mark } from "../../../design/Mark";
import { Notice } from "../../../design/Notice";
import { Page } from "../../../design/Page";
import { Prose } from "../../../design/Prose";
import { Tabs } from "../../../design/Tabs";
import { Unread } from "../../../design/Unread";
import { Verbatim } from "../../../design/Verbatim";
import { HostContext } from "../../../entities/host/context";
import { HostBadge } from "../../../entities/host/HostBadge";
import { OnHost } from "../../../entities/host/OnHost";
import { notReachable } from "../../../entities/host/reach";
import { OpenMenu } from "../../../entities/opener/OpenMenu";
import { useTaskDetail } from "../../../estate/audits";
import { hostOf, useUnreachableSince } from "../../../estate/hosts";
import { useNavigation } from "../../../navigation/place";
import { Attempts } from "./Attempts";
import { Decisions } from "./Decisions";
import { RaiseDialog } from "./dialogs/RaiseDialog";
import { StopDialog } from "./dialogs/StopDialog";
import { FrozenTask, Rewrite } from "./FrozenTask";
import { Overview } from "./Overview";
import { PullRequestPanel } from "./pull-request/PullRequestPanel";
import { RawReport } from "./Records";
import { ReportedDiff } from "./ReportedDiff";
import { useCorrection } from "./useCorrection";
import { verdictOf } from "./verdict";
import "./page.css";

/** Draws its own title bar. Its back button clears `place.item`. */
export function TaskPage({ project, id }: { project: ProjectId; id: TaskId }): ReactElement {
  const { data: detail, error, refetch } = useTaskDetail(project, id);
  const { go } = useNavigation();
  const [dialog, setDialog] = useState<"raise" | "stop">();
  const since = useUnreachableSince(project);
  const close = (): void => setDialog(undefined);
  const bar = (
    <>
      <span className="task-page-back">
        <Button variant="quiet" icon={ArrowLeft} aria-label="All tasks" onClick={() => go({ item: null })} />
      </span>
      <span className="truncate task-page-title" title={detail?.title}>
        <Verbatim text={detail?.title ?? ""} />
      </span>
      <HostBadge of={project} />
      {since && <Mark look={notReachable(since)} />}
      {detail && detail.attempts > 1 && <Badge>Attempt {detail.attempts}</Badge>}
      <span className="spacer" />
      {detail && detail.attempts > 0 && <OpenMenu checkout={{ of: "task", project, id }} />}
      {detail && <Rewrite detail={detail} />}
      {detail && detail.standing !== "DONE" && (
        <>
          <Button variant="quiet" data-press="raise" onClick={() => setDialog("raise")}>
            Raise model or budget…
          </Button>
          <Button variant="quiet" data-press="stop" onClick={() => setDialog("stop")}>
            Stop…
          </Button>
        </>
      )}
    </>
  );
  return (
    <Page title={id} bar={bar}>
      <HostContext value={hostOf(project)}>
        {detail ? (
          <Body
            key={`${project} ${id} ${detail.attempts}`}
            detail={detail}
            readError={error}
            onRefused={() => refetch()}
          />
        ) : (
          <Unread error={error} />
        )}
        {detail && dialog === "raise" && <RaiseDialog task={detail.task} onClose={close} />}
        {detail && dialog === "stop" && <StopDialog task={detail.task} onClose={close} />}
      </HostContext>
    </Page>
  );
}

interface BodyProps {
  detail: TaskDetail;
  readError: Error | null;
  onRefused: () => void;
}

function Body({ detail, readError, onRefused }: BodyProps): ReactElement {
  const { task } = detail;
  const draft = useCorrection(task);
  const openDraft = task.state === "REPORTED" || task.state === "AUDITED" ? draft : undefined;
  const reported = task.attempts.filter((attempt) => attempt.report).at(-1);
  const pullRequest = task.pull_request && <PullRequestPanel task={task} />;
  const { tone, icon: Icon, title, text } = verdictOf(detail);
  return (
    <div className="task-page">
      <section className="task-verdict" aria-label="Verdict" data-tone={tone}>
        <span className="task-verdict-icon">
          <Icon aria-hidden />
        </span>
        <div role="status">
          <h2 title={detail.verdict ?? task.state}>{title}</h2>
          <p>
            <Prose text={text} />
          </p>
        </div>
        <OnHost of={detail.project}>
          <Decisions detail={detail} draft={draft} onRefused={onRefused} />
        </OnHost>
        {task.problem && (
          <Notice tone="attention" icon={CircleAlert}>
            <Prose text={task.problem} />
          </Notice>
        )}
        <Failure error={readError} />
      </section>
      <Tabs
        label="About this task"
        panels={{
          Overview: (
            <>
              {task.state === "ACCEPTED" && pullRequest}
              <Overview detail={detail} draft={openDraft} />
              {task.state !== "ACCEPTED" && pullRequest}
            </>
          ),
          Changes: reported ? (
            <ReportedDiff task={task} attempt={reported} draft={openDraft} />
          ) : (
            <p className="faint">The changes are shown here once the worker reports.</p>
          ),
          Report: reported?.report ? (
            <RawReport report={reported.report} isAdopted={reported.is_adopted === true} />
          ) : (
            <p className="faint">No worker has reported yet.</p>
          ),
          Attempts: <Attempts task={task} />,
          Task: <FrozenTask task={task} />,
        }}
      />
    </div>
  );
}
