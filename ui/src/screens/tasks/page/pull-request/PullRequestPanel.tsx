import { CircleAlert, ExternalLink, Info, MessageSquareReply, RotateCw } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { PullRequestView, Task } from "../../../../bindings";
import { Ago } from "../../../../design/Ago";
import { Badge } from "../../../../design/Badge";
import { Button } from "../../../../design/Button";
import { Failure } from "../../../../design/Failure";
import { Notice } from "../../../../design/Notice";
import { Prose } from "../../../../design/Prose";
import { Section } from "../../../../design/Section";
import { Unread } from "../../../../design/Unread";
import { Verbatim } from "../../../../design/Verbatim";
import { lookAtPullRequest, showPullRequest, usePullRequest } from "../../../../estate/pullRequests";
import { RefusalError } from "../../../../estate/refusal";
import { useCommand } from "../../../../estate/useCommand";
import { FeedbackDialog } from "./FeedbackDialog";
import { Rows } from "./Rows";
import { useChoice } from "./useChoice";
import { STATES, standingOf } from "./words";
import "./pull-request.css";

export function PullRequestPanel({ task }: { task: Task }): ReactElement {
  const { data: view, error } = usePullRequest(task);
  return view ? <Shown task={task} view={view} /> : <Unread error={error} />;
}

function Shown({ task, view }: { task: Task; view: PullRequestView }): ReactElement {
  const { look, failure, number, state, route, branch } = view;
  const [isSending, setSending] = useState(false);
  const [sendError, setSendError] = useState<Error | null>(null);
  const choice = useChoice(task, view);
  const again = useCommand(() => lookAtPullRequest(task.project, task.id));
  const show = useCommand(() => showPullRequest(task.project, task.id));
  const isAccepted = task.state === "ACCEPTED" && task.integration?.state !== "DONE";
  const isLanding = isAccepted && task.runner !== null;
  const canSend = isAccepted && !isLanding && look !== null && state !== "MERGED";
  const isUnsent = task.state === "READY" || task.state === "CORRECTION_REQUIRED";
  const standing = standingOf(task, view);

  const about = (
    <>
      <Verbatim text={`${branch}, in ${route.base.repository}`} /> ·{" "}
      {look ? (
        <>
          seen <Ago at={look.at} />
        </>
      ) : (
        "not looked at yet"
      )}
    </>
  );
  const actions = (
    <>
      {state && (
        <Badge tone={STATES[state].tone} icon={STATES[state].icon}>
          {STATES[state].label}
        </Badge>
      )}
      <Button
        icon={RotateCw}
        disabledBecause={(again.isPending && "GitHub is being asked") || (isLanding && "It is being pushed")}
        onClick={() => again.mutate()}
      >
        Look again
      </Button>
      {number !== null && (
        <Button icon={ExternalLink} title={view.url ?? undefined} onClick={() => show.mutate()}>
          Open on GitHub
        </Button>
      )}
      {canSend && (
        <Button
          variant={view.holdup ? "primary" : "plain"}
          icon={MessageSquareReply}
          onClick={() => setSending(true)}
        >
          Send to the worker…
        </Button>
      )}
    </>
  );
  return (
    <Section
      title={number === null ? "Pull request" : `Pull request #${number}`}
      about={about}
      actions={actions}
    >
      <Failure error={again.error ?? show.error ?? (isUnsent ? sendError : null)} />
      <Failure error={failure && new RefusalError(failure)} />
      {look?.withheld && (
        <Notice tone="attention" icon={CircleAlert}>
          Some of it could not be read. <Prose text={look.withheld} />
        </Notice>
      )}
      {standing && (
        <Notice tone="neutral" icon={Info}>
          {standing}
        </Notice>
      )}
      {look && <Rows task={task} view={view} look={look} choice={canSend ? choice : undefined} />}
      {isSending && canSend && (
        <FeedbackDialog
          task={task}
          choice={choice}
          onFailure={setSendError}
          onClose={() => setSending(false)}
        />
      )}
    </Section>
  );
}
