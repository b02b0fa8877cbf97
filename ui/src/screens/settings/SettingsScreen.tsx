import { Database, Folder, Monitor, Plug, Scale, Server, Sparkles, Stethoscope } from "lucide-react";
import { Fragment, type ReactElement } from "react";
import { Page } from "../../design/Page";
import { Column } from "../../design/Section";
import { type Segment, Segmented } from "../../design/Segmented";
import { HostContext } from "../../entities/host/context";
import { HostChooser } from "../../entities/host/HostChooser";
import { hostOf, idOn, ownId } from "../../estate/hosts";
import { useOverview } from "../../estate/projects";
import { useNavigation } from "../../navigation/place";
import { useOneProject } from "../../navigation/useOneProject";
import { Desktop } from "./Desktop";
import { Doctor } from "./Doctor";
import { Grants } from "./Grants";
import { Harnesses } from "./Harnesses";
import { Hosts } from "./Hosts";
import { Model } from "./Model";
import { PolicyEditor } from "./PolicyEditor";
import { PolicyReference } from "./PolicyReference";
import { Projects } from "./Projects";
import { Storage } from "./Storage";
import { Drill, Eval } from "./Trials";
import "./settings.css";

type View = "projects" | "hosts" | "harnesses" | "policy" | "model" | "desktop" | "storage" | "doctor";

const VIEWS: Segment<View>[] = [
  { value: "projects", label: "Projects", icon: Folder },
  { value: "hosts", label: "Hosts", icon: Server },
  { value: "harnesses", label: "Harnesses", icon: Plug },
  { value: "policy", label: "Policy", icon: Scale },
  { value: "model", label: "Model", icon: Sparkles },
  { value: "desktop", label: "Desktop", icon: Monitor },
  { value: "storage", label: "Storage", icon: Database },
  { value: "doctor", label: "Doctor", icon: Stethoscope },
];

/** These are about one machine, whose name ends the place's item as it would an id. */
const OF_A_HOST: View[] = ["harnesses", "storage", "doctor"];

export function settingsViews(isDemo: boolean): Segment<View>[] {
  return VIEWS.filter(({ value }) => value !== "hosts" || !isDemo);
}

export function SettingsScreen(): ReactElement {
  const { place, go } = useNavigation();
  const views = settingsViews(useOverview().data?.demo === true);
  const view = views.find(({ value }) => value === ownId(place.item ?? ""))?.value ?? "projects";
  const host = hostOf(place.item);
  const { project, chooser } = useOneProject(
    "Settings",
    ({ id }) => view !== "doctor" || hostOf(id) === host,
  );
  const bar = (
    <>
      <span className="spacer" />
      <Segmented
        label="View"
        segments={views}
        value={view}
        onChange={(next) => go({ item: OF_A_HOST.includes(next) ? idOn(host, next) : next })}
      />
    </>
  );
  return (
    <Page title="Settings" bar={bar}>
      <HostContext value={view === "policy" ? hostOf(project?.id) : host}>
        <Column key={view}>
          <div className="settings-subject">
            {OF_A_HOST.includes(view) && (
              <HostChooser host={host} onChoose={(next) => go({ item: idOn(next, view) })} />
            )}
            {(view === "policy" || view === "doctor") && chooser}
          </div>
          <Fragment key={`${host} ${project?.id}`}>
            {view === "hosts" && <Hosts />}
            {view === "projects" && <Projects />}
            {view === "projects" && <Grants />}
            {view === "harnesses" && <Harnesses host={host} />}
            {view === "policy" && project && (
              <>
                <PolicyEditor project={project.id} />
                <PolicyReference />
              </>
            )}
            {view === "model" && <Model />}
            {view === "desktop" && <Desktop />}
            {view === "storage" && <Storage host={host} />}
            {view === "doctor" && (
              <>
                <Doctor project={project ?? null} host={host} />
                {project && <Eval project={project.id} />}
                {!host && <Drill />}
              </>
            )}
          </Fragment>
        </Column>
      </HostContext>
    </Page>
  );
}
