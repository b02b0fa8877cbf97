import { Bot, ChevronDown, Hand, Play } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Landing } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { Menu, MenuItem, MenuSeparator } from "../../../design/Menu";
import { useDraftChoice } from "../../../design/text/useDraft";
import { HarnessItems } from "../../../entities/harness/HarnessItems";
import { harnessName, readyHarness, useHarnesses } from "../../../estate/harnesses";
import { hostOf } from "../../../estate/hosts";
import { runQueue } from "../../../estate/queue";
import { useCommand } from "../../../estate/useCommand";
import { LANDINGS, LandingItems } from "../LandingChoice";

const WAIT = "Wait for me";

/** The limits are kept for the next run. Leave to land is given anew each time. */
export function RunQueue({ project }: { project: string }): ReactElement {
  const [limits, setLimits] = useDraftChoice(`queue:${project}`, { harness: "", workers: "3", dollars: "" });
  const [landing, setLanding] = useState<Landing | null>(null);
  const harness = readyHarness(useHarnesses(hostOf(project)).data, limits.harness);
  const [workers, dollars] = [limits.workers.trim(), limits.dollars.trim().replace(/^\$/, "")];
  const run = useCommand(() =>
    runQueue(project, {
      harness: harness || null,
      max_workers: Number(workers),
      max_dollars: dollars ? Number(dollars) : null,
      landing,
    }),
  );
  const mistake =
    (!/^\d{1,4}$/.test(workers) && "Give the number of workers in digits, such as 3") ||
    (!/^(\d+\.?\d*|\.\d+)?$/.test(dollars) && "Give the limit on spend in dollars, such as 12.50");
  const passing = landing ? LANDINGS[landing].label : WAIT;
  return (
    <>
      <div className="panel" onInput={() => run.reset()}>
        <div className="queue-limits">
          <Menu trigger={<Choice label="Workers" value={harnessName(harness)} />}>
            <HarnessItems
              host={hostOf(project)}
              icon={Bot}
              chosen={harness}
              onChoose={(it) => setLimits({ ...limits, harness: it })}
            />
          </Menu>
          <label>
            At a time
            <input
              className="field"
              inputMode="numeric"
              value={limits.workers}
              onChange={({ target }) => setLimits({ ...limits, workers: target.value })}
            />
          </label>
          <label title="Once this run’s workers have spent this much, no more work starts">
            Up to $
            <input
              className="field"
              inputMode="decimal"
              placeholder="any"
              value={limits.dollars}
              onChange={({ target }) => setLimits({ ...limits, dollars: target.value })}
            />
          </label>
          <Menu trigger={<Choice label="If it passes" value={passing} />}>
            <MenuItem icon={Hand} chosen={!landing} onSelect={() => setLanding(null)}>
              {WAIT}
            </MenuItem>
            <MenuSeparator />
            <LandingItems method={landing} onChoose={setLanding} />
          </Menu>
          <span className="spacer" />
          <Button
            variant="primary"
            icon={Play}
            disabledBecause={mistake || (run.isPending && "It is starting")}
            onClick={() => run.mutate()}
          >
            Run queue
          </Button>
        </div>
        {(mistake || landing) && (
          <p className="faint" role="status">
            {mistake
              ? `${mistake}.`
              : "In this run, every task of this project whose audit finds no fault lands without asking you."}
          </p>
        )}
      </div>
      <Failure error={run.error} />
    </>
  );
}

/** A menu passes its own properties to its trigger. */
function Choice({ label, value, ...trigger }: { label: string; value: string }): ReactElement {
  return (
    <Button {...trigger} aria-label={`${label}: ${value}`}>
      <span className="faint">{label}</span> {value}
      <ChevronDown aria-hidden />
    </Button>
  );
}
