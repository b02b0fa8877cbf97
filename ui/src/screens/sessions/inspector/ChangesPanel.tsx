import { RotateCw, Scissors } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../../bindings";
import { Button } from "../../../design/Button";
import { ChangeSet } from "../../../design/changes/ChangeSet";
import { Notice } from "../../../design/Notice";
import { shortCommit } from "../../../design/text/commit";
import { plural } from "../../../design/text/plural";
import { Unread } from "../../../design/Unread";
import { useChanges } from "../../../estate/checkouts";

export function ChangesPanel({ session }: { session: Session }): ReactElement {
  const { data, error, refetch } = useChanges(session);
  if (!data || error) return <Unread error={error} />;
  const { base, files, added, removed, diff, is_cut } = data;
  return (
    <div className="changes-panel">
      <header>
        <div className="spacer">
          <strong>{files > 0 ? `${plural(files, "file")} · +${added} −${removed}` : "No changes"}</strong>
          <p className="faint">
            Its checkout, committed or not, since {base ? <code>{shortCommit(base)}</code> : "it was empty"}.
            Others’ edits there are included.
          </p>
        </div>
        <Button
          variant="quiet"
          icon={RotateCw}
          aria-label="Read the changes again"
          onClick={() => refetch()}
        />
      </header>
      {is_cut && (
        <Notice tone="attention" icon={Scissors}>
          The diff is too large to show whole, so some files are left out. The counts cover them all.
        </Notice>
      )}
      {diff && <ChangeSet diff={diff} />}
    </div>
  );
}
