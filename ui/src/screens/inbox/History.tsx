import { ChevronRight } from "lucide-react";
import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { Ago } from "../../design/Ago";
import { CommandLine } from "../../design/CommandLine";
import { Fact, Facts } from "../../design/Facts";
import { Path } from "../../design/Path";
import { Prose } from "../../design/Prose";
import { Verbatim } from "../../design/Verbatim";
import { fullTime } from "../../text/time";
import { Outcome } from "./Outcome";
import { OUTCOMES } from "./outcomes";

export function History({ approvals }: { approvals: Approval[] }): ReactElement {
  return (
    <section className="history" aria-label="History">
      <h2 className="section-title">History</h2>
      {approvals.map((approval) => (
        <details key={approval.id} data-decision-id={approval.id} data-state={approval.state}>
          <summary>
            <ChevronRight aria-hidden />
            <span className="history-what">
              <code className="truncate">
                <Verbatim text={approval.detail} />
              </code>
              {approval.words && (
                <q className="truncate faint">
                  <Verbatim text={approval.words} />
                </q>
              )}
            </span>
            <span className="truncate faint">
              <Verbatim text={approval.asker} />
            </span>
            <Outcome state={approval.state} />
            <Ago at={approval.decided_at ?? approval.asked_at} />
          </summary>
          <div className="history-detail">
            <CommandLine command={approval.detail} />
            <Facts>
              <Fact label="Outcome">{OUTCOMES[approval.state].meaning}</Fact>
              {approval.words && (
                <Fact label="You said">
                  <Verbatim text={approval.words} />
                </Fact>
              )}
              <Fact label="Why it stopped">
                <Prose text={approval.reason} />
              </Fact>
              <Fact label="Where">
                <Path path={approval.folder} />
              </Fact>
              <Fact label="Asked">{fullTime(approval.asked_at)}</Fact>
            </Facts>
          </div>
        </details>
      ))}
    </section>
  );
}
