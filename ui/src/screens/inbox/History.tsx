import { ChevronRight } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Approval } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Button } from "../../design/Button";
import { Fact, Facts } from "../../design/Facts";
import { fullTime } from "../../design/text/time";
import { Unread } from "../../design/Unread";
import { Verbatim } from "../../design/Verbatim";
import { OnHost } from "../../entities/host/OnHost";
import { ProjectName } from "../../entities/project/ProjectName";
import { useHistory } from "../../estate/inbox";
import { useSessions } from "../../estate/sessions";
import { kindOf, outcomeOf } from "./kinds";
import { useProjectToName } from "./names";
import { Outcome } from "./Outcome";
import { SavedMark, SavedWork } from "./Undo";

export function History({ newest }: { newest: Approval[] }): ReactElement {
  const [pages, setPages] = useState(0);
  const history = useHistory(newest, pages);
  const titles = new Map(useSessions().data?.map(({ id, title }) => [id, title]));
  return (
    <section className="history" aria-label="History">
      <h2 className="section-title">History</h2>
      {history.requests.map((approval) => {
        const { Line, Subject, Grounds } = kindOf(approval);
        return (
          <details
            key={approval.id}
            data-decision-id={approval.id}
            data-state={approval.state}
            data-show={`card ${approval.id}`}
          >
            <summary>
              <ChevronRight aria-hidden />
              <span className="history-what">
                <Line {...approval} />
                <SavedMark {...approval} />
                {approval.words && (
                  <q className="truncate faint">
                    <Verbatim text={approval.words} />
                  </q>
                )}
              </span>
              <Who title={titles.get(approval.session ?? "") ?? approval.asker} within={approval.project} />
              <Outcome approval={approval} />
              <Ago at={approval.decided_at ?? approval.asked_at} />
            </summary>
            <OnHost of={approval.id}>
              <div className="history-detail">
                <Subject {...approval} />
                <Facts>
                  <Fact label="Outcome">{outcomeOf(approval).meaning}</Fact>
                  {approval.words && (
                    <Fact label={approval.kind === "lease" ? "What was done" : "You said"}>
                      <Verbatim text={approval.words} />
                    </Fact>
                  )}
                  <SavedWork {...approval} />
                  <Grounds {...approval} />
                  <Fact label={approval.kind === "loss" || approval.state === "EXCUSED" ? "When" : "Asked"}>
                    {fullTime(approval.asked_at)}
                  </Fact>
                </Facts>
              </div>
            </OnHost>
          </details>
        );
      })}
      {history.error && <Unread error={history.error} />}
      {history.hasMore && (
        <Button disabledBecause={history.isPending && "Reading them"} onClick={() => setPages(pages + 1)}>
          Show older
        </Button>
      )}
    </section>
  );
}

function Who({ title, within }: { title: string; within: string }): ReactElement {
  const project = useProjectToName(within);
  return (
    <span className="history-who faint">
      <span className="truncate">
        <Verbatim text={title} />
      </span>
      {project && (
        <small className="truncate">
          in <ProjectName project={project} />
        </small>
      )}
    </span>
  );
}
