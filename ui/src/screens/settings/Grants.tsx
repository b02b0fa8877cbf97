import type { ReactElement } from "react";
import type { StandingGrant } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Section } from "../../design/Section";
import { plural } from "../../design/text/plural";
import { Unread } from "../../design/Unread";
import { Verbatim } from "../../design/Verbatim";
import { PermitLine } from "../../entities/PermitLine";
import { revokeGrant, useGrants } from "../../estate/grants";
import { withHost } from "../../estate/hosts";
import { useOverview } from "../../estate/projects";
import { useCommand } from "../../estate/useCommand";
import "./Grants.css";

export function Grants(): ReactElement {
  const { data: grants, error } = useGrants();
  return (
    <Section title="Standing grants" about="What the command gate lets through without asking you.">
      <Unread data={grants} error={error} />
      {grants && (
        <ul className="panel">
          {grants.map((grant) => (
            <GrantRow key={grant.id} grant={grant} />
          ))}
          {grants.length === 0 && (
            <li className="faint">None. To make one, press Always allow on a command’s card in the Inbox.</li>
          )}
        </ul>
      )}
    </Section>
  );
}

function GrantRow({ grant }: { grant: StandingGrant }): ReactElement {
  const project = useOverview().data?.projects.find(({ id }) => id === grant.project);
  const revoke = useCommand(() => revokeGrant(grant.id));
  return (
    <li className="grant-row">
      <div className="spacer">
        <PermitLine permit={grant.permit} />
        <p className="faint">
          <Verbatim text={withHost(project?.name ?? "Unknown project", grant.id)} /> · granted{" "}
          <Ago at={grant.granted_at} /> ·{" "}
          {grant.last_used_at ? (
            <>
              used {plural(grant.uses, "time")}, last <Ago at={grant.last_used_at} />
            </>
          ) : (
            "not used yet"
          )}
        </p>
        <Failure error={revoke.error} />
      </div>
      <Button disabledBecause={revoke.isPending && "Revoking it"} onClick={() => revoke.mutate(undefined)}>
        Revoke
      </Button>
    </li>
  );
}
