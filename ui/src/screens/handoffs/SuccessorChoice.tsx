import { ChevronDown, Eraser, Plus } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Handoff, Heir } from "../../bindings";
import { Button } from "../../design/Button";
import { Menu, MenuItem, MenuSeparator } from "../../design/Menu";
import { HarnessItems } from "../../entities/harness/HarnessItems";
import { SessionName } from "../../entities/session/SessionName";
import { STATUSES } from "../../entities/session/status";
import { isHeldByLimit } from "../../entities/session/stop";
import { harnessName, readyHarness, useHarnesses } from "../../estate/harnesses";
import { useSessions } from "../../estate/sessions";

const NEXT_CLEAR = "The source’s next /clear";

/**
 * Until the owner chooses, the successor is a new session of the source's own harness, if that is ready and not at
 * a usage limit.
 */
export function useHeir({ source }: Handoff): [Heir, (heir: Heir) => void] {
  const [chosen, choose] = useState<Heir>();
  const own = useSessions().data?.find(({ id }) => id === source);
  const all = useHarnesses(null).data;
  const other = all?.find(({ harness, obstacle }) => !obstacle && harness !== own?.harness);
  const harness =
    own && other && isHeldByLimit(own, Date.now()) ? other.harness : readyHarness(all, own?.harness);
  return [chosen ?? { by: "launch", harness, model: null }, choose];
}

interface SuccessorChoiceProps {
  handoff: Handoff;
  heir: Heir;
  onChange: (heir: Heir) => void;
}

export function SuccessorChoice({ handoff, heir, onChange }: SuccessorChoiceProps): ReactElement {
  const live =
    useSessions().data?.filter((it) => it.project === handoff.project && it.status !== "CLOSED") ?? [];
  const others = live.filter(({ id, fence }) => id !== handoff.source && !fence);
  const name =
    heir.by === "launch"
      ? `A new ${harnessName(heir.harness)} session`
      : heir.by === "session"
        ? (live.find(({ id }) => id === heir.id)?.title ?? "A session that has closed")
        : NEXT_CLEAR;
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
          host={null}
          icon={Plus}
          chosen={heir.by === "launch" ? heir.harness : null}
          onChoose={(harness) => onChange({ by: "launch", harness, model: null })}
        />
        {live.some(({ id }) => id === handoff.source) && (
          <MenuItem
            icon={Eraser}
            chosen={heir.by === "next_clear"}
            onSelect={() => onChange({ by: "next_clear" })}
          >
            {NEXT_CLEAR}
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
