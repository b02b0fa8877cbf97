import type { ReactElement } from "react";
import type { Entry } from "../../bindings";
import { Badge } from "../../design/Badge";
import { shortCommit } from "../../design/text/commit";
import { clockTime, fullTime } from "../../design/text/time";
import { Verbatim } from "../../design/Verbatim";
import { KINDS } from "./kinds";

export function EntryRow({
  entry: { seq, at, kind, text, author, commit, evidence },
}: {
  entry: Entry;
}): ReactElement {
  const { label, meaning, icon, tone } = KINDS[kind];
  return (
    <div className="entry" data-kind={kind}>
      <time dateTime={at} title={`Entry ${seq}, ${fullTime(at)}`}>
        {clockTime(at)}
      </time>
      <Badge tone={tone} icon={icon} title={meaning}>
        {label}
      </Badge>
      <div>
        <p className="entry-text">
          <Verbatim text={text} />
        </p>
        {evidence && (
          <p className="entry-evidence">
            Evidence given:{" "}
            <code>
              <Verbatim text={evidence} />
            </code>
          </p>
        )}
      </div>
      <span className="truncate entry-author" title={author}>
        <Verbatim text={author} />
      </span>
      <code title={commit ?? undefined}>{commit && shortCommit(commit)}</code>
    </div>
  );
}
