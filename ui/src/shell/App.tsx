import type { ReactElement } from "react";
import { useOverview } from "../estate/queries";
import { FirstRun } from "../screens/connect/FirstRun";
import { Shell } from "./Shell";
import { Unavailable } from "./Unavailable";

export function App(): ReactElement | null {
  const { data, error, refetch } = useOverview();
  if (error) return <Unavailable error={error} onRetry={refetch} />;
  if (!data) return null;
  if (data.projects.length === 0 && !data.demo) return <FirstRun />;
  return <Shell key={String(data.demo)} overview={data} />;
}
