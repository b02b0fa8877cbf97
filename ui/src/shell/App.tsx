import type { ReactElement } from "react";
import { KEYS } from "../design/keys";
import { useKeys } from "../design/useKeys";
import { quit } from "../estate/desktop";
import { useHosts } from "../estate/hosts";
import { useOverview } from "../estate/projects";
import { useHostDialog } from "../navigation/hostDialog";
import { later } from "./later";
import { Shell } from "./Shell";
import { Unavailable } from "./Unavailable";

const FirstRun = later((rest) => rest.FirstRun);
const HostForm = later((rest) => rest.HostForm);

export function App(): ReactElement | null {
  const { data, error, refetch } = useOverview();
  const [hosts, dialog] = [useHosts(), useHostDialog()];
  useKeys([KEYS.anywhere.quit], quit);
  if (error) return <Unavailable error={error} onRetry={refetch} />;
  if (!data) return null;
  // A host's projects are not known until it answers.
  const isFirstRun = data.projects.length === 0 && hosts.length === 0 && !data.demo;
  return (
    <>
      {isFirstRun ? <FirstRun /> : <Shell key={String(data.demo)} overview={data} />}
      {dialog?.to === "add" && <HostForm />}
      {dialog?.to === "edit" && <HostForm host={dialog.host} />}
    </>
  );
}
