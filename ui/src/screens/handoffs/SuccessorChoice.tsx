import { ChevronDown, Eraser, Plus, Server } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Handoff, Heir, MoveTarget } from "../../bindings";
import { Button } from "../../design/Button";
import { Menu, MenuItem, MenuSeparator } from "../../design/Menu";
import { HarnessItems } from "../../entities/harness/HarnessItems";
import { SessionName } from "../../entities/session/SessionName";
import { STATUSES } from "../../entities/session/status";
import { isHeldByLimit } from "../../entities/session/stop";
import { useDestinations } from "../../estate/handoffs";
import { harnessName, readyHarness, useHarnesses } from "../../estate/harnesses";
import { hostOf } from "../../estate/hosts";
import { useSessions } from "../../estate/sessions";

/** With `to`, the new session starts in that project, which is on another host. */
export type Choice = Exclude<Heir, { by: "launch" }> | (Extract<Heir, { by: "launch" }> & { to?: string });

export const placeName = (host: string | null): string => host ?? "this machine";

/**
 * Until the owner chooses, the successor is a new session of the source's own harness, if that is ready and not at
 * a usage limit.
 */
export function useHeir({ source }: Handoff): [Choice, (heir: Choice) => void] {
  const [chosen, choose] = useState<Choice>();
  const own = useSessions().data?.find(({ id }) => id === source);
  const all = useHarnesses(hostOf(source)).data;
  const other = all?.find(({ harness, obstacle }) => !obstacle && harness !== own?.harness);
  const harness =
    own && other && isHeldByLimit(own, Date.now()) ? other.harness : readyHarness(all, own?.harness);
  return [chosen ?? { by: "launch", harness, model: null }, choose];
}

/** What ends the source's session and begins another, in its own harness. */
export function useClearCommand({ source }: Handoff): string {
  const own = useSessions().data?.find(({ id }) => id === source);
  return (
    useHarnesses(hostOf(source)).data?.find((it) => it.harness === own?.harness)?.clears_with ?? "/clear"
  );
}

interface SuccessorChoiceProps {
  handoff: Handoff;
  heir: Choice;
  onChange: (heir: Choice) => void;
}

export function SuccessorChoice({ handoff, heir, onChange }: SuccessorChoiceProps): ReactElement {
  const live =
    useSessions().data?.filter((it) => it.project === handoff.project && it.status !== "CLOSED") ?? [];
  const others = live.filter(({ id, fence }) => id !== handoff.source && !fence);
  const destinations = useDestinations(handoff.project);
  const nextClear = `The source’s next ${useClearCommand(handoff)}`;
  const name =
    heir.by === "launch"
      ? `A new ${harnessName(heir.harness)} session${heir.to ? ` on ${placeName(hostOf(heir.to))}` : ""}`
      : heir.by === "session"
        ? (live.find(({ id }) => id === heir.id)?.title ?? "A session that has closed")
        : nextClear;
  return (
    <div className="successor-choice">
      <Menu
        trigger={
          <Button aria-label={`Successor: ${name}`}>
            <span className="faint">Successor</span> <span className="truncate">{name}</span>
            <ChevronDown aria-hidden />
          </Button>
        }
      >
        <HarnessItems
          host={hostOf(handoff.id)}
          icon={Plus}
          chosen={heir.by === "launch" && !heir.to ? heir.harness : null}
          onChoose={(harness) => onChange({ by: "launch", harness, model: null })}
        />
        {live.some(({ id }) => id === handoff.source) && (
          <MenuItem
            icon={Eraser}
            chosen={heir.by === "next_clear"}
            onSelect={() => onChange({ by: "next_clear" })}
          >
            {nextClear}
          </MenuItem>
        )}
        {others.length > 0 && <MenuSeparator />}
        {others.map((session) => (
          <MenuItem
            key={session.id}
            icon={STATUSES[session.status].icon}
            chosen={heir.by === "session" && heir.id === session.id}
            onSelect={() => onChange({ by: "session", id: session.id })}
          >
            <SessionName session={session} />
          </MenuItem>
        ))}
        {destinations.length > 0 && <MenuSeparator />}
        {destinations.map((place) => (
          <Elsewhere key={place.host} place={place} heir={heir} onChange={onChange} />
        ))}
      </Menu>
      {heir.by === "launch" && (
        <input
          className="field"
          aria-label="Model"
          placeholder="Model (optional)"
          autoComplete="off"
          spellCheck={false}
          value={heir.model ?? ""}
          onChange={(event) => onChange({ ...heir, model: event.target.value.trim() || null })}
        />
      )}
    </div>
  );
}

interface ElsewhereProps extends Omit<SuccessorChoiceProps, "handoff"> {
  place: MoveTarget;
}

/** The harnesses that are ready on another host, or else why the work can't go there. */
function Elsewhere({ place: { host, project: to, obstacle }, heir, onChange }: ElsewhereProps): ReactElement {
  const { data, error } = useHarnesses(host, !obstacle);
  const ready = data?.filter((it) => !it.obstacle) ?? [];
  if (obstacle || !to || ready.length === 0) {
    const why = obstacle ?? error?.message ?? (data ? "No harness is ready there" : "Asking it…");
    return (
      <MenuItem icon={Server} disabledBecause={why} onSelect={() => {}}>
        On {placeName(host)}
      </MenuItem>
    );
  }
  return (
    <>
      {ready.map(({ harness }) => (
        <MenuItem
          key={harness}
          icon={Server}
          chosen={heir.by === "launch" && heir.to === to && heir.harness === harness}
          onSelect={() => onChange({ by: "launch", harness, model: null, to })}
        >
          A new {harnessName(harness)} session on {placeName(host)}
        </MenuItem>
      ))}
    </>
  );
}
