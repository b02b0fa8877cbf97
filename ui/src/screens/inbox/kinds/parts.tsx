import type { ReactElement } from "react";
import type { Approval } from "../../../bindings";
import { Fact } from "../../../design/Facts";
import { Prose } from "../../../design/Prose";
import { Verbatim } from "../../../design/Verbatim";
import { Path } from "../../../entities/Path";
import { Answer } from "../Answer";

export function SummaryLine({ summary }: Approval): ReactElement {
  return (
    <span className="truncate">
      <Verbatim text={summary} />
    </span>
  );
}

export function CodeLine({ text }: { text: string }): ReactElement {
  return (
    <code className="truncate">
      <Verbatim text={text} />
    </code>
  );
}

export function WhyStopped({ rule, reason }: Pick<Approval, "rule" | "reason">): ReactElement {
  return (
    <Fact label="Why it stopped">
      <span title={rule ?? undefined}>
        <Prose text={reason} />
      </span>
    </Fact>
  );
}

export function Where({ folder }: { folder: string }): ReactElement {
  return (
    <Fact label="Where">
      <Path path={folder} />
    </Fact>
  );
}

export function PlainAnswer({ approval }: { approval: Approval }): ReactElement {
  return <Answer approval={approval} variant="plain" />;
}
