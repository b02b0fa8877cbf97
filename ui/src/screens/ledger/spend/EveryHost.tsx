import type { ReactElement } from "react";
import { Failure } from "../../../design/Failure";
import { shortCount } from "../../../design/text/tokens";
import { Unanswered } from "../../../entities/host/Unanswered";
import { joinedGaps } from "../../../estate/gather";
import { useOutages } from "../../../estate/hosts";
import { useSpendOfAll } from "../../../estate/ledger";
import { useOverview } from "../../../estate/projects";
import { estimate, summed } from "./figures";
import { Ranking } from "./Ranking";

/** All projects' spend, by host. */
export function EveryHost({ days }: { days: number }): ReactElement {
  const projects = useOverview().data?.projects ?? [];
  const { answers, error, ...asked } = useSpendOfAll(
    projects.map(({ id }) => id),
    days,
  );
  // One that has not answered since the window opened has no project here to be asked about.
  const gaps = joinedGaps(asked.gaps, { awaited: [], silent: useOutages().map(({ host }) => host) });
  const rows = [...new Set(answers.map(({ host }) => host))]
    .map((host) =>
      summed(
        host ?? "",
        host ?? "This machine",
        answers.filter((it) => it.host === host).map(({ data }) => data.total),
      ),
    )
    .sort((a, b) => b.total - a.total);
  const partial = answers.filter(({ data }) => data.unknown.length > 0).map(({ host }) => host ?? "");
  const isWhole = partial.length + gaps.silent.length === 0 && !asked.isPending && !error;
  const all = summed("", "", rows);
  const cost = estimate(isWhole ? all : { ...all, dollars: null });
  return (
    <Ranking
      by="host"
      about={`All projects together: ${isWhole ? "" : "at least "}${shortCount(all.total)} tokens, ${cost}.`}
      rows={rows}
      partial={partial}
    >
      <Unanswered gaps={gaps} />
      <Failure error={error} />
    </Ranking>
  );
}
