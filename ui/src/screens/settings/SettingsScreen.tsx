import { Database, Folder, Plug, Scale, Sparkles, Stethoscope } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Page } from "../../design/Page";
import { Column } from "../../design/Section";
import { type Segment, Segmented } from "../../design/Segmented";
import { useOneProject } from "../../shell/useOneProject";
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

type View = "projects" | "harnesses" | "policy" | "model" | "storage" | "doctor";

const VIEWS: Segment<View>[] = [
  { value: "projects", label: "Projects", icon: Folder },
  { value: "harnesses", label: "Harnesses", icon: Plug },
  { value: "policy", label: "Policy", icon: Scale },
  { value: "model", label: "Model", icon: Sparkles },
  { value: "storage", label: "Storage", icon: Database },
  { value: "doctor", label: "Doctor", icon: Stethoscope },
];

export function SettingsScreen(): ReactElement {
  const { project, chooser } = useOneProject("Settings");
  const [view, setView] = useState<View>("projects");
  const bar = (
    <>
      {(view === "policy" || view === "doctor") && chooser}
      <span className="spacer" />
      <Segmented label="View" segments={VIEWS} value={view} onChange={setView} />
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
