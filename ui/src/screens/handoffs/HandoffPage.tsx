import { ArrowLeft, Check, Download } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Handoff } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Notice } from "../../design/Notice";
import { Page } from "../../design/Page";
import { Unread } from "../../design/Unread";
import { Verbatim } from "../../design/Verbatim";
import { HostBadge } from "../../entities/host/HostBadge";
import { Path } from "../../entities/Path";
import { exportHandoff } from "../../estate/handoffEdits";
import { sourceEnd, useHandoff, useHandoffs } from "../../estate/handoffs";
import { useCommand } from "../../estate/useCommand";
import { useNavigation } from "../../navigation/place";
import { CancelDialog } from "./CancelDialog";
import { Decision } from "./Decision";
import { Preview } from "./Preview";
import { Reopen } from "./Reopen";
import { Rotation } from "./Rotation";
import { Sections } from "./Sections";
import { isOver, StateBadge } from "./StateBadge";
import { useEdits } from "./useEdits";

export function HandoffPage({ id }: { id: string }): ReactElement {
  const { data, error } = useHandoff(id);
  const source = useHandoffs().data?.find((it) => data && it.id === sourceEnd(data) && !sourceEnd(it));
  if (source) return <HandoffPage key={source.id} id={source.id} />;
  if (data) return <Composer handoff={data} readError={error} />;
  return (
    <Page title="Handoff" bar={<Back />}>
      <Unread error={error} />
    </Page>
  );
}

function Back(): ReactElement {
  const { go } = useNavigation();
  return (
    <span className="handoff-back">
      <Button variant="quiet" icon={ArrowLeft} aria-label="All handoffs" onClick={() => go({ item: null })} />
    </span>
  );
}

function Composer({ handoff, readError }: { handoff: Handoff; readError: Error | null }): ReactElement {
  const { id, state, steps } = handoff;
  const edits = useEdits(handoff);
  const [cancelling, setCancelling] = useState(false);
  const exporting = useCommand(async () => {
    await edits.flush();
    return exportHandoff(id);
  });
  const cancel = steps.approved ? "Cancel rotation" : "Cancel handoff";

  const bar = (
    <>
      <Back />
      <span className="truncate handoff-source">
        <span className="faint">from</span> <Verbatim text={handoff.source_title} />
      </span>
      <HostBadge of={sourceEnd(handoff) ?? id} />
      <StateBadge state={state} problem={handoff.problem} />
      <span className="spacer" />
      {!isOver(state) && (
        <Button variant="quiet" data-press="cancel handoff" onClick={() => setCancelling(true)}>
          {cancel}…
        </Button>
      )}
      <Button
        icon={Download}
        data-press="export"
        disabledBecause={exporting.isPending && "Choose where to save it"}
        onClick={() => exporting.mutate()}
      >
        Export as Markdown
      </Button>
    </>
  );
  return (
    <Page title="Handoff" bar={bar}>
      <div className="handoff">
        {steps.approved ? <Rotation handoff={handoff} /> : <Sections handoff={handoff} edits={edits} />}
        <Preview handoff={handoff} />
        <footer>
          <Failure error={readError ?? exporting.error} />
          {exporting.data && (
            <Notice tone="good" icon={Check} actions={<Button onClick={exporting.reset}>Got it</Button>}>
              Exported to <Path path={exporting.data} />
            </Notice>
          )}
          {(state === "DRAFT" || state === "SEALED") && <Decision handoff={handoff} edits={edits} />}
          {state === "CANCELLED" && !sourceEnd(handoff) && (
            <div className="handoff-decision">
              <Reopen handoff={handoff} />
            </div>
          )}
        </footer>
      </div>
      {cancelling && <CancelDialog handoff={handoff} label={cancel} onClose={() => setCancelling(false)} />}
    </Page>
  );
}
