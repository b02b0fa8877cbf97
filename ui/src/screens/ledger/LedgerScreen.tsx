import { Archive, ChartColumn, ListOrdered, Package, SquareLibrary, Target } from "lucide-react";
import type { ReactElement } from "react";
import { Page } from "../../design/Page";
import { Segmented } from "../../design/Segmented";
import { useNavigation } from "../../navigation/place";
import { useOneProject } from "../../navigation/useOneProject";
import { Briefs } from "./Briefs";
import { GoalEditor } from "./GoalEditor";
import { PacketView } from "./PacketView";
import { Records } from "./records/Records";
import { Spend } from "./spend/Spend";
import { Timeline } from "./Timeline";
import "./ledger.css";

const VIEWS = {
  Timeline: { icon: ListOrdered, View: Timeline },
  Records: { icon: SquareLibrary, View: Records },
  Goal: { icon: Target, View: GoalEditor },
  Packet: { icon: Package, View: PacketView },
  Briefs: { icon: Archive, View: Briefs },
  Spend: { icon: ChartColumn, View: Spend },
};
type ViewName = keyof typeof VIEWS;
export const LEDGER_VIEWS = (Object.keys(VIEWS) as ViewName[]).map((value) => ({
  value,
  label: value,
  icon: VIEWS[value].icon,
}));

export function LedgerScreen(): ReactElement {
  const { project, chooser } = useOneProject("Ledger");
  const { place, go } = useNavigation();
  const view = LEDGER_VIEWS.find(({ value }) => value === place.item)?.value ?? "Timeline";
  const { View } = VIEWS[view];
  const bar = (
    <>
      {chooser}
      <span className="spacer" />
      <Segmented label="View" segments={LEDGER_VIEWS} value={view} onChange={(item) => go({ item })} />
    </>
  );
  return (
    <Page title="Ledger" bar={bar}>
      {project && <View key={project.id} project={project.id} />}
    </Page>
  );
}
