import { TriangleAlert } from "lucide-react";
import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { Ago } from "../../design/Ago";
import { CommandLine } from "../../design/CommandLine";
import { Fact, Facts } from "../../design/Facts";
import { Path } from "../../design/Path";
import { Prose } from "../../design/Prose";
import { Verbatim } from "../../design/Verbatim";
import { useNavigation } from "../../shell/place";
import { Answer } from "./Answer";
import { Outcome } from "./Outcome";
import { OUTCOMES } from "./outcomes";
import { TimeLeft } from "./TimeLeft";

/** Whatever can change on a card sits in a row of fixed height, so that no change moves the cards below it. */
export function ApprovalCard({ approval, open }: { approval: Approval; open: boolean }): ReactElement {
  const { go } = useNavigation();
  const { id, state, asker, session, deadline, times_asked } = approval;
  return (
    <article
      className="card"
      aria-label={`${asker} asks: ${approval.act}`}
      data-approval-id={open ? id : undefined}
      data-state={state}
    >
      <header>
        <TriangleAlert aria-hidden />
        <h2>{approval.act}</h2>
        <span className="card-asker">
          asked by
          <button
            type="button"
            className="truncate"
            title="Show this session"
            onClick={() => go({ screen: "Sessions", project: null, session })}
          >
            <Verbatim text={asker} />
          </button>
          <span>
            · <Ago at={approval.asked_at} />
            {times_asked > 1 && ` · ${times_asked} times`}
          </span>
        </span>
        {state === "WAITING" && deadline ? <TimeLeft deadline={deadline} /> : <Outcome state={state} />}
      </header>
      <CommandLine command={approval.detail} />
      <Facts>
        <Fact label="Why it stopped">
          <span title={approval.rule ?? undefined}>
            <Prose text={approval.reason} />
          </span>
        </Fact>
        <Fact label="Where">
          <Path path={approval.folder} />
        </Fact>
        <Fact label="Undo">None. Watchbill saves nothing before this runs.</Fact>
      </Facts>
      {open ? (
        <Answer approval={approval} />
      ) : (
        <div className="card-row faint" role="status">
          {OUTCOMES[state].meaning}
        </div>
      )}
    </article>
  );
}
