import { History, TriangleAlert } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { CheckoutOf, UnsavedFile } from "../../bindings";
import { Button } from "../../design/Button";
import { EmptyState } from "../../design/EmptyState";
import { Notice } from "../../design/Notice";
import { plural } from "../../design/text/plural";
import { size } from "../../design/text/size";
import { Unread } from "../../design/Unread";
import { useTimeline } from "../../estate/points";
import { useSessions } from "../../estate/sessions";
import { CappedList } from "./CappedList";
import { PointRow } from "./PointRow";
import { RewindDialog } from "./RewindDialog";
import type { RewindTarget } from "./target";
import "./timeline.css";

interface TimelineProps {
  project: string;
  of: CheckoutOf;
  /** Only the session's own calls, in whichever checkout. */
  own?: boolean;
  /** The folder that `of` stands for. A point of any other says where it is. */
  checkout: string;
}

/** Restore points, newest first, each with the way back to it. */
export function Timeline({ project, of, own = false, checkout }: TimelineProps): ReactElement {
  const { data, error, hasNextPage, fetchNextPage, isFetchingNextPage } = useTimeline(of, own);
  const titles = new Map(useSessions().data?.map(({ id, title }) => [id, title]));
  const [target, setTarget] = useState<RewindTarget | null>(null);
  const points = data?.pages.flatMap((page) => page.points);
  return (
    <div className="points">
      <Unsaved files={data?.pages[0]?.unsaved ?? []} />
      {points?.length === 0 && (
        <EmptyState
          icon={History}
          title={own ? "No restore point from this session" : "No restore point yet"}
        >
          <p>
            Watchbill saves a restore point around each call that can change files. Each change then shows
            here with its diff, and can be taken back.
          </p>
          {own && <p>Choose Whole checkout to see what others changed.</p>}
        </EmptyState>
      )}
      {points && points.length > 0 && (
        <ol aria-label="Restore points">
          {points.map((point) => (
            <PointRow
              key={point.id}
              project={project}
              point={point}
              author={titles.get(point.session ?? "")}
              isElsewhere={point.checkout !== checkout}
              onRewind={setTarget}
            />
          ))}
        </ol>
      )}
      <Unread data={data} error={error} />
      {hasNextPage && (
        <Button disabledBecause={isFetchingNextPage && "Reading them"} onClick={() => fetchNextPage()}>
          Show older
        </Button>
      )}
      {data && (
        <p className="faint">Never saved: ignored folders that a build makes again, such as node_modules.</p>
      )}
      {target && <RewindDialog project={project} target={target} onClose={() => setTarget(null)} />}
    </div>
  );
}

function Unsaved({ files }: { files: UnsavedFile[] }): ReactElement | null {
  if (files.length === 0) return null;
  return (
    <Notice tone="attention" icon={TriangleAlert}>
      <strong>
        {plural(files.length, "file")} {files.length === 1 ? "is" : "are"} not saved, and can’t be brought
        back
      </strong>
      <CappedList
        inView={3}
        lines={files.map(({ path, bytes, why }) => `${path}${bytes ? ` (${size(bytes)})` : ""}: ${why}.`)}
      />
    </Notice>
  );
}
