import {
  ChevronDown,
  GitCommitHorizontal,
  GitGraph,
  GitMerge,
  GitPullRequest,
  type LucideIcon,
} from "lucide-react";
import type { ReactElement } from "react";
import type { Landing } from "../../bindings";
import { Button } from "../../design/Button";
import { Menu, MenuItem } from "../../design/Menu";
import { useDraftChoice } from "../../design/text/useDraft";

export const LANDINGS: Record<Landing, { label: string; verb: string; icon: LucideIcon }> = {
  merge: { label: "Merge", verb: "merge", icon: GitMerge },
  squash: { label: "Squash", verb: "squash", icon: GitCommitHorizontal },
  rebase: { label: "Rebase", verb: "rebase", icon: GitGraph },
  pull_request: { label: "Pull request", verb: "open a pull request", icon: GitPullRequest },
};

/** The way that this project's last task landed. */
export function useLanding(project: string): [Landing, (method: Landing) => void] {
  const [method, choose] = useDraftChoice<Landing>(`landing:${project}`, "merge", (it) => it in LANDINGS);
  return [method, choose];
}

interface LandingProps {
  method: Landing | null;
  onChoose: (method: Landing) => void;
}

export function LandingItems({ method, onChoose }: LandingProps): ReactElement {
  return (
    <>
      {(Object.keys(LANDINGS) as Landing[]).map((each) => (
        <MenuItem
          key={each}
          icon={LANDINGS[each].icon}
          chosen={each === method}
          onSelect={() => onChoose(each)}
        >
          {LANDINGS[each].label}
        </MenuItem>
      ))}
    </>
  );
}

export function LandingChoice({ method, onChoose }: LandingProps & { method: Landing }): ReactElement {
  const { label } = LANDINGS[method];
  const trigger = (
    <Button variant="quiet" aria-label={`How it lands: ${label}`}>
      {label}
      <ChevronDown aria-hidden />
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      <LandingItems method={method} onChoose={onChoose} />
    </Menu>
  );
}
