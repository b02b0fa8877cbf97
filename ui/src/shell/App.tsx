import type { ReactElement } from "react";
import { KEYS } from "../design/keys";
import { useKeys } from "../design/useKeys";
import { quit } from "../estate/desktop";
import { useOverview } from "../estate/projects";
import { later } from "./later";
import { Shell } from "./Shell";
import { Unavailable } from "./Unavailable";

const FirstRun = later((rest) => rest.FirstRun);

export function App(): ReactElement | null {
  const { data, error, refetch } = useOverview();
  useKeys([KEYS.anywhere.quit], quit);
  if (error) return <Unavailable error={error} onRetry={refetch} />;
  if (!data) return null;
  if (data.projects.length === 0 && !data.demo) return <FirstRun />;
  return <Shell key={String(data.demo)} overview={data} />;
}
