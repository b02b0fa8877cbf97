import { Check, CircleHelp, CircleX } from "lucide-react";
import type { ReactElement } from "react";
import type { CutOff, HostView } from "../bindings";
import { Button } from "../design/Button";
import { Failure } from "../design/Failure";
import { Notice } from "../design/Notice";
import { Prose } from "../design/Prose";
import { dayAndTime } from "../design/text/time";
import { Verbatim } from "../design/Verbatim";
import { LoginQuestion } from "../entities/host/LoginQuestion";
import { RetryButton } from "../entities/host/RetryButton";
import { NOT_REACHABLE } from "../entities/host/reach";
import { lookOfHost } from "../entities/host/states";
import { cutOffInWords, hostList } from "../entities/host/words";
import { dismissCutOff, useHosts, useHostsError } from "../estate/hosts";
import { useCommand } from "../estate/useCommand";
import { showHostDialog, useHostDialog } from "../navigation/hostDialog";
import { useNavigation } from "../navigation/place";

/** Past this, they share one banner. */
const NAMED_APART = 2;

/** What the owner must know of each link, whichever project is in view. */
export function HostBanners(): ReactElement {
  const [hosts, dialog] = [useHosts(), useHostDialog()];
  const unseen = hosts.filter(({ host }) => dialog?.to !== "set up" || dialog.name !== host.name);
  const lost = unseen.filter(({ unreachable_since, prompt }) => unreachable_since && !prompt);
  return (
    <>
      {unseen.map(
        ({ host, prompt }) =>
          prompt && <LoginQuestion key={`${host.name} ${prompt.id}`} host={host.name} prompt={prompt} />,
      )}
      {hosts.flatMap(({ host, cut_off }) =>
        cut_off.map((cut) => <Pressed key={cut.id} host={host.name} cut={cut} />),
      )}
      {lost.length > NAMED_APART ? (
        <ManyLost hosts={lost} />
      ) : (
        lost.map((view) => <Lost key={view.host.name} view={view} />)
      )}
      <Failure error={useHostsError()} />
    </>
  );
}

function Lost({ view }: { view: HostView }): ReactElement {
  const { host, state, problem, home } = view;
  const { label, icon, tone } = lookOfHost(view);
  const actions = (
    <>
      <Button variant="quiet" onClick={() => showHostDialog({ to: "set up", name: host.name })}>
        {state.is === "needs_program" ? "Review…" : "Details…"}
      </Button>
      {problem && <RetryButton hosts={[view]} />}
    </>
  );
  return (
    <Notice tone={tone === "neutral" ? "attention" : tone} icon={icon} actions={actions}>
      <strong>
        {host.name}: {label}.
      </strong>{" "}
      {home ? "What you see of it is from before then." : "Its sessions are not shown."}{" "}
      {problem &&
        (state.is === "stopped" ? <Prose text={problem.message} /> : "It is tried again by itself.")}
    </Notice>
  );
}

function ManyLost({ hosts }: { hosts: HostView[] }): ReactElement {
  const { go } = useNavigation();
  const actions = (
    <>
      <Button variant="quiet" onClick={() => go({ screen: "Settings", item: "hosts" })}>
        Open Hosts
      </Button>
      <RetryButton hosts={hosts} />
    </>
  );
  return (
    <Notice tone="attention" icon={NOT_REACHABLE.icon} actions={actions}>
      <strong>{hostList(hosts.map(({ host }) => host.name))} are not reachable now.</strong> What you see of
      them may be out of date.
    </Notice>
  );
}

/** A button that was pressed as the link dropped. */
function Pressed({ host, cut }: { host: string; cut: CutOff }): ReactElement {
  const dismiss = useCommand(() => dismissCutOff(host, cut.id));
  const { outcome } = cut;
  const icon =
    outcome?.was === "done" ? Check : !outcome || outcome.was === "cut_short" ? CircleHelp : CircleX;
  return (
    <Notice
      tone={outcome?.was === "done" ? "good" : "attention"}
      icon={icon}
      actions={<Button onClick={() => dismiss.mutate()}>Dismiss</Button>}
    >
      <strong>
        <Verbatim text={cutOffInWords(cut, host)} />
      </strong>{" "}
      You pressed it at {dayAndTime(cut.at, Date.now())}, as the link dropped.{" "}
      {!outcome && "It is not sent again."}
      {outcome?.was === "refused" && <Prose text={outcome.error.message} />}
    </Notice>
  );
}
