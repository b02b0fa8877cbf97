import { History, Scissors, Undo2 } from "lucide-react";
import type { ReactElement } from "react";
import type { RestorePoint } from "../../bindings";
import { Button } from "../../design/Button";
import { ChangeSet } from "../../design/changes/ChangeSet";
import { Notice } from "../../design/Notice";
import { Unread } from "../../design/Unread";
import { usePointChanges } from "../../estate/points";
import { CappedList } from "./CappedList";
import type { RewindTarget } from "./target";
import { CAUSES } from "./words";

export interface PointProps {
  project: string;
  point: RestorePoint;
  onRewind: (target: RewindTarget) => void;
}

/** What a point changed, and the rewinds to either side of it. */
export function PointDetail({ project, point, onRewind }: PointProps): ReactElement {
  const { data, error } = usePointChanges(project, point);
  const { id, call, before, cause, is_merged } = point;
  const moment = CAUSES[cause].before;
  const back = before === null ? null : { point: before, title: `Rewind to ${moment}`, call };
  return (
    <div className="point-detail">
      <div className="point-buttons">
        {back && (
          <Button icon={Undo2} onClick={() => onRewind(back)}>
            {back.title}…
          </Button>
        )}
        <Button icon={History} onClick={() => onRewind({ point: id, title: "Rewind to this point", call })}>
          Rewind to this point…
        </Button>
      </div>
      {!back && (
        <p className="faint">No earlier point is kept, so there is nothing to compare this one with.</p>
      )}
      {is_merged && (
        <p className="faint">
          The points just before this one were thinned away. The diff holds their changes too, and a rewind to{" "}
          {moment} takes those back as well.
        </p>
      )}
      <Unread data={data} error={error} />
      {data && data.git.length > 0 && <CappedList lines={data.git} />}
      {data?.changes.is_cut && (
        <Notice tone="attention" icon={Scissors}>
          The diff is too large to show whole, so some files are left out. A rewind covers them all.
        </Notice>
      )}
      {data?.changes.diff && (
        <ChangeSet
          diff={data.changes.diff}
          beside={(path) =>
            back && (
              <Button
                variant="quiet"
                aria-label={`Rewind file ${path} to ${moment}`}
                onClick={() => onRewind({ ...back, path })}
              >
                Rewind file…
              </Button>
            )
          }
        />
      )}
    </div>
  );
}
