import { SquareTerminal } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { CommandLine } from "../../design/CommandLine";
import { Notice } from "../../design/Notice";
import { Verbatim } from "../../design/Verbatim";
import { TrustStep } from "../../entities/harness/HarnessChanges";
import { readyHarness, useHarnesses } from "../../estate/harnesses";

function shellQuoted(path: string): string {
  return /^[\w/.-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

/** The command that starts an agent in a project, and what a harness still needs of the owner. */
function useFirstSteps(root: string | undefined): [string | undefined, ReactNode] {
  const harnesses = useHarnesses().data;
  const first = harnesses?.find(({ harness }) => harness === readyHarness(harnesses));
  return [
    root && first && `cd ${shellQuoted(root)} && ${first.program}`,
    harnesses?.map(({ harness, trust_step }) => trust_step && <TrustStep key={harness} step={trust_step} />),
  ];
}

export function HowToStart({ root }: { root: string | undefined }): ReactElement {
  const [command, trustSteps] = useFirstSteps(root);
  return (
    <>
      <p>
        Press New session, or start an agent in your own terminal, inside a connected project. It appears here
        as soon as it reports in.
      </p>
      {command && <CommandLine command={command} />}
      {trustSteps}
    </>
  );
}

export function OnlyHistory({ root }: { root: string | undefined }): ReactElement {
  const [command, trustSteps] = useFirstSteps(root);
  return (
    <div className="banners">
      <Notice tone="neutral" icon={SquareTerminal}>
        <strong>These are past sessions.</strong> For a live one, press New session, or start an agent in your
        own terminal
        {command ? (
          <>
            :{" "}
            <code>
              <Verbatim text={command} />
            </code>
          </>
        ) : (
          "."
        )}
      </Notice>
      {trustSteps}
    </div>
  );
}
