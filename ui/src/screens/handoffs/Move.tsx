import { CloudOff } from "lucide-react";
import type { ReactElement } from "react";
import type { Crossing } from "../../bindings";
import { Notice } from "../../design/Notice";
import { Verbatim } from "../../design/Verbatim";
import { otherEnd } from "../../estate/handoffs";
import { idOn, useWhyUnreachable } from "../../estate/hosts";

/** Where a handoff's files are on their way to another host, and what could not go. */
export function Landing({ crossing: { pack, folder } }: { crossing: Crossing }): ReactElement {
  if (!pack) return <p>Its commits and uncommitted files are being packed.</p>;
  return (
    <>
      {folder ? (
        <p className="rotation-folder">
          Its commits and uncommitted files are in a new worktree,{" "}
          <code>
            <Verbatim text={folder} />
          </code>
        </p>
      ) : (
        <p>
          Sending {Math.ceil(pack.bytes / 1024).toLocaleString("en")} KiB, and then setting up a new worktree.
        </p>
      )}
      {pack.left.map((left) => (
        <p key={left} className="rotation-folder">
          <strong>Left behind:</strong> <Verbatim text={left} />
        </p>
      ))}
    </>
  );
}

export function LinkDown({ id, crossing }: { id: string; crossing: Crossing }): ReactElement | null {
  const [own, other] = [useWhyUnreachable(id), useWhyUnreachable(idOn(otherEnd(crossing), crossing.ticket))];
  if (!own && !other) return null;
  return (
    <Notice tone="attention" icon={CloudOff}>
      <strong>The move is waiting.</strong> {own || other}. It carries on by itself when the link is back.
      {!own && !crossing.is_arrival && " Cancel the rotation to give the work back to its source now."}
    </Notice>
  );
}
