import { RotateCw } from "lucide-react";
import type { ReactElement } from "react";
import type { HostView } from "../../bindings";
import { Button } from "../../design/Button";
import { retryHost } from "../../estate/hosts";
import { useCommand } from "../../estate/useCommand";

export function RetryButton({ hosts }: { hosts: HostView[] }): ReactElement {
  const resting = hosts.filter(({ state }) => state.is === "waiting" || state.is === "stopped");
  // It is refused only for a host that has been removed, whose button goes too.
  const retry = useCommand(() => Promise.all(resting.map(({ host }) => retryHost(host.name))));
  return (
    <Button
      icon={RotateCw}
      disabledBecause={resting.length === 0 && "It is being tried now"}
      onClick={() => retry.mutate()}
    >
      Retry
    </Button>
  );
}
