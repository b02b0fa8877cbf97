import { Command, defaultFilter } from "cmdk";
import { FlaskConical, Folder, Layers, type LucideIcon, Plus, Search } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import type { Overview } from "../bindings";
import { Failure } from "../design/Failure";
import { Modal } from "../design/Modal";
import { useTasks } from "../estate/boardQueries";
import { useSessions } from "../estate/queries";
import { useDemoSwitch } from "../estate/useDemoSwitch";
import { HIT_KINDS, hitKey, useOpenHit, useSearch } from "../screens/peers/search/hits";
import { Snippet } from "../screens/peers/search/Snippet";
import { STATUSES } from "../screens/sessions/status";
import { NEW_TASK, placeOf } from "../screens/tasks/opening";
import { lookOf } from "../screens/tasks/states";
import { type Place, useNavigation } from "./place";
import { SCREEN_NAMES, SCREENS } from "./screens";
import "./Palette.css";

/** The backend has matched a hit already. This score keeps it in the list, below every name. */
const HIT_SCORE = Number.MIN_VALUE;

/** Reaches anything by its name or its words. It decides no approval: Enter must never be able to. */
export function Palette({ overview }: { overview: Overview }): ReactElement {
  const { place, go } = useNavigation();
  const sessions = useSessions().data?.filter(({ status }) => status !== "CLOSED") ?? [];
  const tasks = useTasks().data?.filter(({ standing }) => standing !== "DONE") ?? [];
  const [text, setText] = useState("");
  const found = useSearch(text, null, null);
  const hits = (text.trim() && found.data?.hits) || [];
  const open = useOpenHit();
  const demo = useDemoSwitch();
  const jump = (change: Partial<Place>) => (): void => go({ dialog: null, ...change });

  return (
    <Modal label="Command palette" onClose={jump({})}>
      {/* Values are ids, which would match almost any search, so only the visible label is scored. */}
      <Command
        className="palette"
        label="Command palette"
        loop
        filter={(_, search, labels) =>
          labels?.[0] === undefined ? HIT_SCORE : defaultFilter(labels[0], search)
        }
      >
        <div className="palette-search">
          <Search aria-hidden />
          <Command.Input
            value={text}
            onValueChange={setText}
            placeholder="Jump to anything, or search what is on record…"
          />
          <kbd>Esc</kbd>
        </div>
        <Command.List>
          <Command.Empty>Nothing matches.</Command.Empty>
          <Command.Group heading="Screens">
            {SCREEN_NAMES.map((screen, index) => (
              <Item key={screen} icon={SCREENS[screen].icon} label={screen} onSelect={jump({ screen })}>
                <kbd>Ctrl {index + 1}</kbd>
              </Item>
            ))}
          </Command.Group>
          {sessions.length > 0 && (
            <Command.Group heading="Sessions">
              {sessions.map(({ id, title, status, project }) => (
                <Item
                  key={id}
                  id={id}
                  icon={STATUSES[status].icon}
                  label={title}
                  onSelect={jump({ screen: "Sessions", session: id, project: place.project && project })}
                >
                  {STATUSES[status].label}
                </Item>
              ))}
            </Command.Group>
          )}
          <Command.Group heading="Tasks">
            {tasks.map((task) => (
              <Item
                key={`${task.id} ${task.project}`}
                id={`${task.id} ${task.project}`}
                icon={lookOf(task).icon}
                label={`${task.id} ${task.title}`}
                onSelect={jump(placeOf(task))}
              >
                {lookOf(task).label}
              </Item>
            ))}
            <Item icon={Plus} label="New task…" onSelect={jump(NEW_TASK)} />
          </Command.Group>
          <Command.Group heading="Projects">
            {overview.projects.length > 1 && (
              <Item icon={Layers} label="All projects" onSelect={jump({ project: null })} />
            )}
            {overview.projects.map(({ id, name }) => (
              <Item
                key={id}
                id={id}
                icon={Folder}
                label={name}
                onSelect={jump({ project: id, session: null })}
              />
            ))}
            {!overview.demo && (
              <Item icon={Plus} label="Connect a project…" onSelect={jump({ dialog: "connect" })} />
            )}
            <Item
              icon={FlaskConical}
              label={overview.demo ? "Leave demo" : "Try the demo"}
              onSelect={() => demo.isPending || demo.mutate(overview.demo ? "leave" : "start")}
            >
              {demo.isPending && "One moment…"}
            </Item>
          </Command.Group>
          {hits.length > 0 && (
            <Command.Group
              heading={
                found.data?.more.length ? "On record: the newest matches. Peers has more" : "On record"
              }
            >
              {hits.map((hit) => {
                const { icon: Icon, heading } = HIT_KINDS[hit.kind];
                return (
                  <Command.Item key={hitKey(hit)} value={hitKey(hit)} onSelect={() => open(hit)}>
                    <Icon aria-hidden />
                    <span className="truncate spacer">
                      <Snippet parts={hit.snippet} />
                    </span>
                    <span className="palette-aside">{heading}</span>
                  </Command.Item>
                );
              })}
            </Command.Group>
          )}
        </Command.List>
        <Failure error={demo.error ?? found.error} />
      </Command>
    </Modal>
  );
}

interface ItemProps {
  /** Needed where two items could share a label. */
  id?: string;
  icon: LucideIcon;
  label: string;
  onSelect: () => void;
  children?: ReactNode;
}

function Item({ id, icon: Icon, label, onSelect, children }: ItemProps): ReactElement {
  return (
    <Command.Item value={id ?? label} keywords={[label]} onSelect={onSelect}>
      <Icon aria-hidden />
      <span className="truncate spacer">{label}</span>
      <span className="palette-aside">{children}</span>
    </Command.Item>
  );
}
