import { ArrowRight, ArrowRightLeft, ChevronDown } from "lucide-react";
import type { ReactElement } from "react";
import type { HandoffSummary } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Button } from "../../design/Button";
import { EmptyState } from "../../design/EmptyState";
import { Failure } from "../../design/Failure";
import { Menu, MenuItem } from "../../design/Menu";
import { Page } from "../../design/Page";
import { Column } from "../../design/Section";
import { Unread } from "../../design/Unread";
import { Verbatim } from "../../design/Verbatim";
import { HostBadge } from "../../entities/host/HostBadge";
import { SessionName } from "../../entities/session/SessionName";
import { STATUSES } from "../../entities/session/status";
import { draftHandoff, sourceEnd, useHandoffs } from "../../estate/handoffs";
import { type TitledSession, useSessions } from "../../estate/sessions";
import { useCommand } from "../../estate/useCommand";
import { useNavigation } from "../../navigation/place";
import { isOver, StateBadge } from "./StateBadge";

export function HandoffList(): ReactElement {
  const { go, projects } = useNavigation();
  const inView = ({ project }: { project: string }): boolean => projects.some(({ id }) => id === project);
  const { data, error } = useHandoffs();
  const sessions = useSessions().data ?? [];
  const draft = useCommand(draftHandoff);
  const arrivedInView = ({ successor }: HandoffSummary): boolean =>
    sessions.some((it) => it.id === successor && inView(it));
  const handoffs = data?.filter((it) => inView(it) || (it.crossing && arrivedInView(it)));
  const sources = sessions
    .filter((it) => inView(it) && !it.fence)
    .toSorted((a, b) => Number(a.status === "CLOSED") - Number(b.status === "CLOSED"));

  const bar = (
    <>
      <span className="spacer" />
      {sources.length === 0 ? (
        <Button disabledBecause="There is no session to hand off">Draft a handoff</Button>
      ) : (
        <Menu
          trigger={
            <Button variant="primary">
              Draft a handoff
              <ChevronDown aria-hidden />
            </Button>
          }
        >
          {sources.map((session) => (
            <MenuItem
              key={session.id}
              icon={STATUSES[session.status].icon}
              onSelect={() => draft.mutate(session.id, { onSuccess: ({ id }) => go({ item: id }) })}
            >
              <SessionName session={session} />
            </MenuItem>
          ))}
        </Menu>
      )}
    </>
  );
  return (
    <Page title="Handoffs" bar={bar}>
      <Column>
        <Unread data={data} error={error} />
        <Failure error={draft.error} />
        {handoffs?.length === 0 && (
          <EmptyState icon={ArrowRightLeft} title="No handoffs yet">
            <p>
              A handoff carries a session’s work to a fresh one. Watchbill drafts it when a session nears its
              limit, or when you ask, even for one that has closed.
            </p>
          </EmptyState>
        )}
        <Group title="Open" handoffs={handoffs?.filter(({ state }) => !isOver(state))} sessions={sessions} />
        <Group title="Past" handoffs={handoffs?.filter(({ state }) => isOver(state))} sessions={sessions} />
      </Column>
    </Page>
  );
}

interface GroupProps {
  title: string;
  handoffs: HandoffSummary[] | undefined;
  sessions: TitledSession[];
}

function Group({ title, handoffs, sessions }: GroupProps): ReactElement | null {
  const { go } = useNavigation();
  if (!handoffs?.length) return null;
  return (
    <section className="handoff-list" aria-label={title}>
      <h2 className="section-title">{title}</h2>
      <ul>
        {handoffs.map(({ id, source_title, successor, state, problem, words, steps, crossing }) => {
          const heir = state !== "CANCELLED" && sessions.find((session) => session.id === successor);
          return (
            <li key={id}>
              <button type="button" onClick={() => go({ item: id })}>
                <span className="handoff-parties">
                  <strong className="truncate">
                    <Verbatim text={source_title} />
                  </strong>
                  <HostBadge of={sourceEnd({ crossing }) ?? id} />
                  {heir && (
                    <>
                      <ArrowRight aria-label="to" />
                      <span className="truncate">
                        <Verbatim text={crossing ? heir.plain_title : heir.title} />
                      </span>
                      {crossing && <HostBadge of={heir.id} />}
                    </>
                  )}
                </span>
                <span className="faint">{words.toLocaleString("en")} words</span>
                <StateBadge state={state} problem={problem} />
                <Ago at={steps.moved ?? steps.approved ?? steps.drafted} />
              </button>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
