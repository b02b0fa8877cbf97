import { ChevronDown, GitBranch, User } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { Harness } from "../../bindings";
import { Button } from "../../design/Button";
import { Menu, MenuItem, MenuSeparator } from "../../design/Menu";
import { useDraftChoice } from "../../design/text/useDraft";
import { Verbatim } from "../../design/Verbatim";
import { HarnessItems } from "../../entities/harness/HarnessItems";
import { SessionName } from "../../entities/session/SessionName";
import { STATUSES } from "../../entities/session/status";
import type { Parties } from "../../estate/delegation";
import { harnessName, readyHarness, useHarnesses } from "../../estate/harnesses";
import { hostOf } from "../../estate/hosts";
import { useSessions } from "../../estate/sessions";
import { useSteering } from "../../estate/steering";

const OWNER_ALONE = "Only you";

/** Until the owner chooses, the worker is a new session of a harness that is ready: the task's own, if it is. */
export function useParties(
  project: string,
  draft: string,
  preferred?: string | null,
): [Parties, (parties: Parties) => void, () => void] {
  const [chosen, choose, forget] = useDraftChoice<Parties | null>(`${draft}:parties`, null);
  const harness = readyHarness(useHarnesses(hostOf(project)).data, preferred ?? undefined);
  return [chosen ?? { worker: { kind: "launch", harness }, receiver: null }, choose, forget];
}

interface PartyChoiceProps {
  project: string;
  parties: Parties;
  onChange: (parties: Parties) => void;
}

export function PartyChoice({ project, parties, onChange }: PartyChoiceProps): ReactElement {
  const { worker, receiver } = parties;
  const live = useSessions().data?.filter((it) => it.project === project && it.status !== "CLOSED") ?? [];
  const titleOf = (id: string): string =>
    live.find((it) => it.id === id)?.title ?? "A session that has closed";
  const fresh = (harness: Harness): string => `A new ${harnessName(harness)} session`;
  const sessions = (chosen: string | null, choose: (id: string) => Partial<Parties>): ReactNode => (
    <>
      {live.length > 0 && <MenuSeparator />}
      {live.map((session) => (
        <MenuItem
          key={session.id}
          icon={STATUSES[session.status].icon}
          chosen={session.id === chosen}
          onSelect={() => onChange({ ...parties, ...choose(session.id) })}
        >
          <SessionName session={session} />
        </MenuItem>
      ))}
    </>
  );
  return (
    <>
      <div className="party-choice">
        <Choice label="Worker" value={worker.kind === "launch" ? fresh(worker.harness) : titleOf(worker.id)}>
          <HarnessItems
            host={hostOf(project)}
            icon={GitBranch}
            chosen={worker.kind === "launch" ? worker.harness : null}
            onChoose={(harness) => onChange({ ...parties, worker: { kind: "launch", harness } })}
          />
          {sessions(worker.kind === "session" ? worker.id : null, (id) => ({
            worker: { kind: "session", id },
          }))}
        </Choice>
        <Choice label="Verdict to" value={receiver ? titleOf(receiver) : OWNER_ALONE}>
          <MenuItem icon={User} chosen={!receiver} onSelect={() => onChange({ ...parties, receiver: null })}>
            {OWNER_ALONE}
          </MenuItem>
          {sessions(receiver, (id) => ({ receiver: id }))}
        </Choice>
      </div>
      <p className="party-note">
        {worker.kind === "launch" ? (
          "Watchbill launches it in the task’s own worktree."
        ) : (
          <Waking session={worker.id} />
        )}
      </p>
    </>
  );
}

function Choice({
  label,
  value,
  children,
}: {
  label: string;
  value: string;
  children: ReactNode;
}): ReactElement {
  return (
    <Menu
      trigger={
        <Button aria-label={`${label}: ${value}`}>
          <span className="faint">{label}</span>{" "}
          <span className="truncate">
            <Verbatim text={value} />
          </span>
          <ChevronDown aria-hidden />
        </Button>
      }
    >
      {children}
    </Menu>
  );
}

function Waking({ session }: { session: string }): ReactNode {
  const route = useSteering(session).data?.reply;
  if (!route) return null;
  return route.level === "supported"
    ? "Watchbill wakes it with the task."
    : "Watchbill can’t wake this session now. The task waits for its next prompt.";
}
