import { Check, Minus, Unplug } from "lucide-react";
import { type ReactElement, useState } from "react";
import { commands, type HarnessFacts } from "../../bindings";
import { Badge } from "../../design/Badge";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Notice } from "../../design/Notice";
import { Path } from "../../design/Path";
import { Section } from "../../design/Section";
import { Verbatim } from "../../design/Verbatim";
import { Working } from "../../design/Working";
import { useHarnesses } from "../../estate/queries";
import { useCommand } from "../../estate/useCommand";

export function Harnesses({ project }: { project: string | undefined }): ReactElement {
  const { data, error, isPending, refetch } = useHarnesses();
  const [isAsking, setAsking] = useState(false);
  const uninstall = useCommand(commands.uninstall);
  const install = useCommand(commands.repair);
  const onSettled = (): unknown => refetch();

  const actions = (
    <>
      {project && data?.some(({ is_installed }) => !is_installed) && (
        <Button
          variant="primary"
          disabledBecause={install.isPending && "Installing"}
          onClick={() => {
            uninstall.reset();
            install.mutate(project, { onSettled });
          }}
        >
          Install hooks
        </Button>
      )}
      <Button
        icon={Unplug}
        disabledBecause={uninstall.isPending && "Uninstalling"}
        onClick={() => setAsking(true)}
      >
        Uninstall hooks…
      </Button>
    </>
  );
  const answers = (
    <>
      <Button variant="quiet" onClick={() => setAsking(false)}>
        Cancel
      </Button>
      <Button
        variant="danger"
        onClick={() => {
          setAsking(false);
          uninstall.mutate(undefined, { onSettled });
        }}
      >
        Uninstall from every harness
      </Button>
    </>
  );
  return (
    <Section
      title="Harnesses"
      about="The agent CLIs that Watchbill works with, and what each lets it do."
      actions={actions}
    >
      {isAsking && (
        <Notice tone="attention" icon={Unplug} actions={answers}>
          <strong>No session will be seen or stopped, in any project.</strong> Your other settings and all
          records are kept.
        </Notice>
      )}
      {uninstall.data && (
        <Notice tone="neutral" icon={Check}>
          <strong>
            {uninstall.data.length ? "The hooks were removed from:" : "There were no hooks to remove."}
          </strong>
          {uninstall.data.map((path) => (
            <p key={path}>
              <Path path={path} />
            </p>
          ))}
        </Notice>
      )}
      <Failure error={error ?? uninstall.error ?? install.error} />
      {isPending && <Working>Asking each for its version</Working>}
      {data?.map((facts) => (
        <Harness key={facts.harness} facts={facts} />
      ))}
    </Section>
  );
}

function Harness({
  facts: { name, version, is_installed, capabilities },
}: {
  facts: HarnessFacts;
}): ReactElement {
  return (
    <article className="panel harness" aria-label={name}>
      <header>
        <h3>{name}</h3>
        <span className="faint spacer">
          {version ? (
            <code>
              <Verbatim text={version} />
            </code>
          ) : (
            "Version unknown: it is not on PATH, or does not say"
          )}
        </span>
        <Badge tone={is_installed ? "good" : "attention"} icon={is_installed ? Check : Unplug}>
          {is_installed ? "Hooks installed" : "Hooks not installed"}
        </Badge>
      </header>
      <ul aria-label="Capabilities">
        {capabilities.map((capability) => (
          <li key={capability.name} className={capability.supported ? undefined : "faint"}>
            {capability.supported ? <Check aria-hidden /> : <Minus aria-hidden />}
            {capability.name}
            {!capability.supported && " (unsupported)"}
          </li>
        ))}
      </ul>
    </article>
  );
}
