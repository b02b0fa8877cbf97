import type { ReactElement } from "react";
import { Section } from "../../design/Section";
import { Unread } from "../../design/Unread";
import { Working } from "../../design/Working";
import { useHarnesses } from "../../estate/harnesses";
import { CapabilityTable } from "./CapabilityTable";
import { HarnessRow } from "./HarnessRow";
import "./Harnesses.css";

export function Harnesses({ host }: { host: string | null }): ReactElement {
  const { data, error, isPending, refetch } = useHarnesses(host);
  return (
    <>
      <Section
        title="Harnesses"
        about="The agent CLIs that Watchbill works with. One connection serves every project."
      >
        {error && <Unread error={error} />}
        {isPending && <Working>Reading their settings</Working>}
        {data && (
          <div className="panel">
            {data.map((facts) => (
              <HarnessRow key={facts.harness} facts={facts} host={host} onChanged={() => refetch()} />
            ))}
          </div>
        )}
      </Section>
      {data && (
        <Section title="Capabilities" about="What each one lets Watchbill do.">
          <CapabilityTable harnesses={data} />
        </Section>
      )}
    </>
  );
}
