import type { ReactElement } from "react";
import { commands } from "../bindings";
import { KEYS } from "../design/keys";
import { useKeys } from "../design/useKeys";
import { useOverview } from "../estate/queries";
import { later } from "./later";
import { Shell } from "./Shell";
import { Unavailable } from "./Unavailable";

const FirstRun = later((rest) => rest.FirstRun);

export function App(): ReactElement | null {
  const { data, error, refetch } = useOverview();
  useKeys([KEYS.anywhere.quit], () => commands.quit());
  if (error) return <Unavailable error={error} onRetry={refetch} />;
  if (!data) return null;
  if (data.projects.length === 0 && !data.demo) return <FirstRun />;
  return <Shell key={String(data.demo)} overview={data} />;
}
