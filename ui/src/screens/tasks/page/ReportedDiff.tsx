import { Scissors } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Attempt, Task } from "../../../bindings";
import { ChangeSet } from "../../../design/changes/ChangeSet";
import { LineComment } from "../../../design/changes/LineComment";
import type { DiffLine } from "../../../design/changes/props";
import { Notice } from "../../../design/Notice";
import { plural } from "../../../design/text/plural";
import { Unread } from "../../../design/Unread";
import { Verbatim } from "../../../design/Verbatim";
import { useReportedChanges } from "../../../estate/audits";
import { type CorrectionDraft, isSameLine, type Line } from "./useCorrection";

interface ReportedDiffProps {
  task: Task;
  attempt: Attempt;
  /** Given while the work can be sent back. */
  draft?: CorrectionDraft;
  /** Shows these files alone. */
  only?: string[];
}

const lineOf = ({ path, number, side }: DiffLine): Line => ({
  path,
  line: number,
  is_removed: side === "old",
});

export function ReportedDiff({ task, attempt, draft, only }: ReportedDiffProps): ReactElement {
  const { data, error } = useReportedChanges(task, attempt);
  const [opened, setOpened] = useState<Line>();
  if (!data || error) return <Unread error={error} />;

  const comments = draft?.comments ?? attempt.correction?.comments ?? [];
  const textAt = (line: Line): string | undefined => comments.find((it) => isSameLine(it, line))?.text;
  function open(clicked: DiffLine): void {
    const line = lineOf(clicked);
    setOpened(line);
    draft?.comment(line, textAt(line) ?? "");
  }
  function under(drawn: DiffLine): ReactElement | null {
    const line = lineOf(drawn);
    const text = textAt(line);
    if (text === undefined) return null;
    if (!draft) {
      return (
        <p className="line-comment">
          <Verbatim text={text} />
        </p>
      );
    }
    return (
      <LineComment
        label={`Comment on ${line.path}, line ${line.line}`}
        placeholder="What should change here? This goes into the correction."
        text={text}
        isNew={opened && isSameLine(opened, line)}
        onChange={(typed) => draft.comment(line, typed)}
      />
    );
  }

  return (
    <div className="reported-diff" data-commentable={draft ? true : undefined}>
      {!only && (
        <p>
          <strong>
            {data.files > 0
              ? `${plural(data.files, "file")} · +${data.added} −${data.removed}`
              : "No changes"}
          </strong>{" "}
          <span className="faint">
            as reported in attempt {attempt.number}.
            {draft && data.files > 0 && " Click a line’s number to comment on it."}
          </span>
        </p>
      )}
      {data.is_cut && (
        <Notice tone="attention" icon={Scissors}>
          The diff is too large to show whole, so some files are left out. The audit read them all.
        </Notice>
      )}
      {data.diff && <ChangeSet diff={data.diff} only={only} onComment={draft && open} under={under} />}
    </div>
  );
}
