import { ChevronRight } from "lucide-react";
import { type ReactElement, useMemo, useState } from "react";
import { Decoration, Diff, getChangeKey, Hunk, tokenize } from "react-diff-view";
import { stepByArrow } from "../focus";
import { Verbatim } from "../Verbatim";
import { type ChangedFile, changedFiles, lineOf } from "./files";
import type { ChangeSetProps } from "./props";
import "./changes.css";

/** Files open by themselves until this many lines are drawn, so a lock file can't stall the window. */
const OPEN_LINES = 800;

type Extras = Omit<ChangeSetProps, "diff" | "only" | "isFolded">;
type Comments = Omit<Extras, "beside">;

export function ChangedFiles({ diff, only, isFolded, ...extras }: ChangeSetProps): ReactElement {
  const all = useMemo(() => changedFiles(diff), [diff]);
  const files = all.filter(
    (file) => !only || only.some((path) => file.path === path || file.notes.includes(`was ${path}`)),
  );
  let room = OPEN_LINES;
  return (
    <div className="change-set">
      {files.map((file) => {
        const lines = file.hunks.reduce((sum, { changes }) => sum + changes.length, 0);
        const fits = !isFolded && lines <= room;
        if (fits) room -= lines;
        // A file that became a link is listed twice, as deleted and as new.
        return <File key={`${file.type} ${file.path}`} file={file} fits={fits} {...extras} />;
      })}
    </div>
  );
}

function File({
  file,
  fits,
  beside,
  ...comments
}: { file: ChangedFile; fits: boolean } & Extras): ReactElement {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? fits;
  const nameAt = file.path.lastIndexOf("/") + 1;
  return (
    <section className="changed-file" aria-label={file.path}>
      <div className="changed-file-name">
        <button type="button" aria-expanded={open} onClick={() => setChosen(!open)}>
          <ChevronRight aria-hidden />
          <span className="spacer">
            <span className="changed-file-folder faint">
              <Verbatim text={file.path.slice(0, nameAt)} />
            </span>
            <span className="changed-file-base">
              <Verbatim text={file.path.slice(nameAt)} />
            </span>{" "}
            <span className="faint">
              <Verbatim text={file.notes.join(", ")} />
            </span>
          </span>
          {file.added > 0 && <span data-tone="good">+{file.added}</span>}
          {file.removed > 0 && <span data-tone="danger">−{file.removed}</span>}
        </button>
        {beside?.(file.path)}
      </div>
      {open && file.hunks.length > 0 && <Lines file={file} {...comments} />}
    </section>
  );
}

function Lines({
  file: { path, type, hunks },
  onComment,
  under,
}: { file: ChangedFile } & Comments): ReactElement {
  // Only tokens can be drawn by hand, which `Verbatim` needs.
  const tokens = useMemo(() => tokenize(hunks), [hunks]);
  const widgets =
    under &&
    Object.fromEntries(
      hunks.flatMap(({ changes }) => changes).map((it) => [getChangeKey(it), under(lineOf(path, it))]),
    );
  return (
    <Diff
      viewType="unified"
      diffType={type}
      hunks={hunks}
      tokens={tokens}
      widgets={widgets}
      renderToken={(token, _, index) => <Verbatim key={index} text={token.value} />}
      renderGutter={({ change, side, renderDefault }) => {
        const line = lineOf(path, change);
        if (!onComment || side !== line.side) return renderDefault();
        return (
          <button
            type="button"
            aria-label={`Comment on ${side} line ${line.number}`}
            // Tab stops once in a file, however long, and the arrows go on from there.
            tabIndex={change === hunks[0]?.changes[0] ? 0 : -1}
            onKeyDown={(event) => stepByArrow(event, ".changed-file", ".diff-gutter button")}
            onClick={() => onComment(line)}
          >
            {line.number}
          </button>
        );
      }}
    >
      {() =>
        hunks.flatMap((hunk) => [
          <Decoration key={`above ${hunk.content}`}>
            <Verbatim text={hunk.content} />
          </Decoration>,
          <Hunk key={hunk.content} hunk={hunk} />,
        ])
      }
    </Diff>
  );
}
