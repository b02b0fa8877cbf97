import { DatabaseBackup } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Backup, BackupKind, Project } from "../../bindings";
import { Button } from "../../design/Button";
import { CopyButton } from "../../design/CopyButton";
import { Failure } from "../../design/Failure";
import { Section } from "../../design/Section";
import { Segmented } from "../../design/Segmented";
import { plural } from "../../design/text/plural";
import { size } from "../../design/text/size";
import { fullTime } from "../../design/text/time";
import { Unread } from "../../design/Unread";
import { Verbatim } from "../../design/Verbatim";
import { Path } from "../../entities/Path";
import { hostOf } from "../../estate/hosts";
import { useOverview } from "../../estate/projects";
import { backUpEstate, setActivityDays, useStorage } from "../../estate/storage";
import { useCommand } from "../../estate/useCommand";
import { ForgetProject } from "./ForgetProject";
import { PointsRoom } from "./PointsRoom";
import "./Storage.css";

const KINDS: Record<BackupKind, string> = {
  daily: "Daily",
  "before-migration": "Before an upgrade",
  "before-restore": "Before a restore",
  manual: "Made by you",
};
const USUAL_DAYS = [7, 30, 90, 365];

export function Storage({ host }: { host: string | null }): ReactElement {
  const { data, error } = useStorage(host);
  if (!data) return <Unread error={error} />;
  return (
    <>
      <PointsRoom rooms={data.points} />
      <Backups backups={data.backups} host={host} />
      <Retention days={data.activity_days} host={host} />
      <Removal host={host} />
    </>
  );
}

function Backups({ backups, host }: { backups: Backup[]; host: string | null }): ReactElement {
  const backUp = useCommand(() => backUpEstate(host));
  const now = (
    <Button
      icon={DatabaseBackup}
      data-press="back up"
      disabledBecause={backUp.isPending && "Backing up"}
      onClick={() => backUp.mutate(undefined)}
    >
      Back up now
    </Button>
  );
  const about = (
    <>
      One is made each day, and the last 7 are kept. To go back to one, run <code>watchbill restore</code>{" "}
      with its path.
    </>
  );
  return (
    <Section title="Backups" about={about} actions={now}>
      <Failure error={backUp.error} />
      <ul className="panel">
        {backups.map(({ path, at, kind, bytes }) => (
          <li key={path} className="storage-row">
            <strong>{fullTime(at)}</strong>
            <span className="spacer faint">{KINDS[kind]}</span>
            <span className="faint">{size(bytes)}</span>
            <CopyButton text={path} label="Copy path" />
          </li>
        ))}
        {backups.length === 0 && <li className="faint">None yet.</li>}
      </ul>
    </Section>
  );
}

function Retention({ days, host }: { days: number; host: string | null }): ReactElement {
  const keep = useCommand((chosen: string) => setActivityDays(Number(chosen), host));
  const segments = [...new Set([...USUAL_DAYS, days])]
    .sort((a, b) => a - b)
    .map((each) => ({ value: String(each), label: plural(each, "day") }));
  return (
    <Section
      title="Activity"
      about="Older activity is pruned once a day. The ledger, decisions, tasks and spend never are."
    >
      <div className="panel">
        <div className="storage-row">
          <strong className="spacer">Keep each session’s activity for</strong>
          <Segmented
            label="Keep activity for"
            segments={segments}
            value={String(days)}
            onChange={keep.mutate}
          />
        </div>
      </div>
      <Failure error={keep.error} />
    </Section>
  );
}

function Removal({ host }: { host: string | null }): ReactElement {
  const projects = useOverview().data?.projects.filter(({ id }) => hostOf(id) === host);
  const [chosen, setChosen] = useState<Project | null>(null);
  return (
    <Section
      title="Project data"
      about="Remove all that Watchbill holds of a project, which frees its restore points. Its own files stay."
    >
      <ul className="panel">
        {projects?.map((project) => (
          <li key={project.id} className="storage-row">
            <strong>
              <Verbatim text={project.name} />
            </strong>
            <span className="spacer faint">
              <Path path={project.root} />
            </span>
            <Button
              aria-label={`Remove data of ${project.name}`}
              data-press={`remove ${project.id}`}
              onClick={() => setChosen(project)}
            >
              Remove data…
            </Button>
          </li>
        ))}
        {projects?.length === 0 && <li className="faint">No project is connected.</li>}
      </ul>
      {chosen && <ForgetProject project={chosen} onClose={() => setChosen(null)} />}
    </Section>
  );
}
