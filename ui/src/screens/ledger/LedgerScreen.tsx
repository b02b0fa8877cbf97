import { ChevronDown, Folder, ListOrdered, Package } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Button } from "../../design/Button";
import { Menu, MenuItem } from "../../design/Menu";
import { Page } from "../../design/Page";
import { type Segment, Segmented } from "../../design/Segmented";
import { useNavigation } from "../../shell/place";
import { PacketView } from "./PacketView";
import { Timeline } from "./Timeline";
import "./ledger.css";

const VIEWS: Segment<"timeline" | "packet">[] = [
  { value: "timeline", label: "Timeline", icon: ListOrdered },
  { value: "packet", label: "Packet", icon: Package },
];

export function LedgerScreen(): ReactElement {
  const { projects } = useNavigation();
  const [view, setView] = useState<"timeline" | "packet">("timeline");
  // A ledger belongs to one project, so with all of them in view the screen has a choice of its own.
  const [chosen, setChosen] = useState<string | null>(null);
  const project = projects.find(({ id }) => id === chosen) ?? projects[0];
  const View = view === "timeline" ? Timeline : PacketView;

  const bar = (
    <>
      {project && projects.length > 1 && (
        <Menu
          trigger={
            <Button icon={Folder} aria-label={`Ledger of ${project.name}`}>
              {project.name}
              <ChevronDown aria-hidden />
            </Button>
          }
        >
          {projects.map(({ id, name }) => (
            <MenuItem key={id} icon={Folder} chosen={id === project.id} onSelect={() => setChosen(id)}>
              {name}
            </MenuItem>
          ))}
        </Menu>
      )}
      <span className="spacer" />
      <Segmented label="View" segments={VIEWS} value={view} onChange={setView} />
    </>
  );
  return (
    <Page title="Ledger" bar={bar}>
      {project && <View key={project.id} project={project.id} />}
    </Page>
  );
}
