import { Database, Folder, Monitor, Plug, Scale, Sparkles, Stethoscope } from "lucide-react";
import type { ReactElement } from "react";
import { Page } from "../../design/Page";
import { Column } from "../../design/Section";
import { type Segment, Segmented } from "../../design/Segmented";
import { useNavigation } from "../../navigation/place";
import { useOneProject } from "../../navigation/useOneProject";
import { Desktop } from "./Desktop";
import { Doctor } from "./Doctor";
import { Grants } from "./Grants";
import { Harnesses } from "./Harnesses";
import { Model } from "./Model";
import { PolicyEditor } from "./PolicyEditor";
import { PolicyReference } from "./PolicyReference";
import { Projects } from "./Projects";
import { Storage } from "./Storage";
import { Drill, Eval } from "./Trials";
import "./settings.css";

type View = "projects" | "harnesses" | "policy" | "model" | "desktop" | "storage" | "doctor";

export const SETTINGS_VIEWS: Segment<View>[] = [
  { value: "projects", label: "Projects", icon: Folder },
  { value: "harnesses", label: "Harnesses", icon: Plug },
  { value: "policy", label: "Policy", icon: Scale },
  { value: "model", label: "Model", icon: Sparkles },
  { value: "desktop", label: "Desktop", icon: Monitor },
  { value: "storage", label: "Storage", icon: Database },
  { value: "doctor", label: "Doctor", icon: Stethoscope },
];

export function SettingsScreen(): ReactElement {
  const { project, chooser } = useOneProject("Settings");
  const { place, go } = useNavigation();
  const view = SETTINGS_VIEWS.find(({ value }) => value === place.item)?.value ?? "projects";
  const bar = (
    <>
      {(view === "policy" || view === "doctor") && chooser}
      <span className="spacer" />
      <Segmented label="View" segments={SETTINGS_VIEWS} value={view} onChange={(item) => go({ item })} />
    </>
  );
  return (
    <Page title="Settings" bar={bar}>
      <Column key={`${view} ${project?.id}`}>
        {view === "projects" && <Projects />}
        {view === "projects" && <Grants />}
        {view === "harnesses" && <Harnesses />}
        {view === "policy" && project && (
          <>
            <PolicyEditor project={project.id} />
            <PolicyReference />
          </>
        )}
        {view === "model" && <Model />}
        {view === "desktop" && <Desktop />}
        {view === "storage" && <Storage />}
        {view === "doctor" && (
          <>
            <Doctor project={project ?? null} />
            {project && <Eval project={project.id} />}
            <Drill />
          </>
        )}
      </Column>
    </Page>
  );
}
