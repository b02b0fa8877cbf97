import { CircleDashed, Files } from "lucide-react";
import type { ReactElement } from "react";
import type { OverlapKind } from "../../bindings";
import { Badge } from "../../design/Badge";
import { Failure } from "../../design/Failure";
import { Verbatim } from "../../design/Verbatim";
import { useOverlaps } from "../../estate/peers";
import { useSessions } from "../../estate/sessions";
import "./snapshot.css";

export function OverlapBadge({ kind }: { kind: OverlapKind }): ReactElement {
  return kind === "seen" ? (
    <Badge tone="attention" icon={Files} title="Watchbill saw another live session change the same files">
      Same files
    </Badge>
  ) : (
    <Badge icon={CircleDashed} title="Only a possibility, from what it and another session published">
      May overlap
    </Badge>
  );
}

export function Overlaps({ session }: { session: string }): ReactElement {
  const { data = [], error } = useOverlaps();
  const all = useSessions().data;
  const own = data.filter(({ sessions }) => sessions.includes(session));
  if (own.length === 0) return <Failure error={error} />;
  return (
    <section className="peer-part" aria-label="Overlaps">
      <h3 className="section-title">Overlaps</h3>
      {own.map(({ kind, sessions: [one, two], shared }) => {
        const other = one === session ? two : one;
        return (
          <div key={`${kind} ${other}`} className="peer-overlap">
            <strong className="truncate">
              <Verbatim text={all?.find(({ id }) => id === other)?.title ?? other} />
            </strong>
            <OverlapBadge kind={kind} />
            <p className="faint">
              Both {kind === "seen" ? "changed" : "published"} <Verbatim text={shared.join(", ")} />
            </p>
          </div>
        );
      })}
    </section>
  );
}
