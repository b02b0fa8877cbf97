import { ChevronsDownUp, ChevronsUpDown, Info, RotateCw, Scissors } from "lucide-react";
import { type ReactElement, useMemo, useState } from "react";
import type { Session, Span } from "../../../../bindings";
import { Button } from "../../../../design/Button";
import { ChangedFiles } from "../../../../design/changes/ChangedFiles";
import { LineComment } from "../../../../design/changes/LineComment";
import type { DiffLine } from "../../../../design/changes/props";
import { Notice } from "../../../../design/Notice";
import { Segmented } from "../../../../design/Segmented";
import { plural } from "../../../../design/text/plural";
import { useDraftChoice } from "../../../../design/text/useDraft";
import { Unread } from "../../../../design/Unread";
import { Verbatim } from "../../../../design/Verbatim";
import { useChanges } from "../../../../estate/checkouts";
import { type Comment, holds, inOrder, keyOf, type Line, likeness, linesOf, nameOf } from "./comments";
import { SendReview } from "./SendReview";
import "./review.css";

const SPANS: { value: Span; label: string }[] = [
  { value: "turn", label: "Last turn" },
  { value: "session", label: "Whole session" },
];
const WHERE_ELSE: Record<Span, string> = {
  turn: "It is among the whole session’s changes.",
  session: "It is among the last turn’s changes.",
};

/** A session's changes, with the owner's comments on their lines. */
export function Review({ session }: { session: Session }): ReactElement {
  const [span, setSpan] = useDraftChoice<Span>(`review:${session.id}:span`, "session");
  const [comments, store] = useDraftChoice<Comment[]>(`review:${session.id}:lines`, [], Array.isArray);
  const [opened, setOpened] = useState<Line>();
  const [isFolded, setFolded] = useState(false);
  const { data, error, refetch } = useChanges(session, span);
  const lines = useMemo(() => linesOf(data?.changes.diff ?? ""), [data]);
  const apart = comments.filter(({ line }) => !holds(lines, line));
  const other = useChanges(session, span === "turn" ? "session" : "turn", Boolean(data) && apart.length > 0);
  const otherLines = useMemo(() => linesOf(other.data?.changes.diff ?? ""), [other.data]);
  const isOutdated = (line: Line): boolean => !holds(lines, line) && !holds(otherLines, line);

  const commentOn = (drawn: DiffLine): Comment | undefined =>
    comments.find(({ line }) => keyOf(line) === keyOf(drawn) && holds(lines, line));
  function replace(comment: Comment | undefined, next: Comment | null): void {
    store(inOrder([...comments.filter((it) => it !== comment), ...(next ? [next] : [])]));
  }
  function open(drawn: DiffLine): void {
    const line = lines.get(keyOf(drawn));
    if (!line || commentOn(drawn)) return;
    setOpened(line);
    replace(undefined, { line, words: "" });
  }
  const box = (comment: Comment): ReactElement => (
    <LineComment
      label={`Comment on ${nameOf(comment.line)}`}
      placeholder="What should change here?"
      text={comment.words}
      // Once it has words, a box that is drawn again as the diff changes must not take the focus.
      isNew={comment.line === opened && comment.words === ""}
      onChange={(words) =>
        store(comments.flatMap((it) => (it !== comment ? it : words === null ? [] : { ...it, words })))
      }
    />
  );
  function under(drawn: DiffLine): ReactElement | null {
    const comment = commentOn(drawn);
    return comment ? box(comment) : null;
  }
  /** A folded file would otherwise hide that it has any. */
  function beside(path: string): ReactElement | null {
    const count = comments.filter(({ line }) => line.path === path && holds(lines, line)).length;
    return count > 0 ? <span className="review-count">{plural(count, "comment")}</span> : null;
  }

  const { files = 0, added = 0, removed = 0, diff, is_cut } = data?.changes ?? {};
  return (
    <div className="review" data-commentable>
      <header>
        <div className="spacer">
          {data && (
            <strong>{files > 0 ? `${plural(files, "file")} · +${added} −${removed}` : "No changes"}</strong>
          )}
          {data?.is_own && (
            <p className="faint">
              {files > 0
                ? "Its own edits. Click a line’s number to comment."
                : "What it changes will be here, without anyone else’s edits."}
            </p>
          )}
        </div>
        <Segmented label="Changes to show" segments={SPANS} value={span} onChange={setSpan} />
        {(files > 1 || isFolded) && (
          <Button
            variant="quiet"
            icon={isFolded ? ChevronsUpDown : ChevronsDownUp}
            aria-label={isFolded ? "Unfold the files" : "Fold all files"}
            onClick={() => setFolded(!isFolded)}
          />
        )}
        <Button
          variant="quiet"
          icon={RotateCw}
          aria-label="Read the changes again"
          onClick={() => refetch()}
        />
      </header>
      <Unread data={data} error={error} />
      {data?.caveats.map((caveat) => (
        <Notice key={caveat} tone="neutral" icon={Info}>
          <Verbatim text={caveat} />
        </Notice>
      ))}
      {is_cut && (
        <Notice tone="attention" icon={Scissors}>
          The diff is too large to show whole, so some files are left out. The counts cover them all.
        </Notice>
      )}
      {(data || error) && apart.length > 0 && (
        <ul className="review-apart" aria-label="Comments on lines that are not shown">
          {apart.map((comment) => {
            const { line } = comment;
            const hasChanged = Boolean(data && other.data) && isOutdated(line);
            const moved = hasChanged ? likeness(lines, line) : undefined;
            return (
              <li key={JSON.stringify(line)}>
                <div className="review-was">
                  <div className="spacer">
                    <strong>
                      <Verbatim text={nameOf(line)} />
                    </strong>{" "}
                    {hasChanged && (
                      <span data-tone="attention">This line has changed or moved. It read:</span>
                    )}
                    {holds(otherLines, line) && <span className="faint">{WHERE_ELSE[span]}</span>}
                    <p className="mono">
                      <Verbatim text={line.text} />
                    </p>
                  </div>
                  {moved && !commentOn(moved) && (
                    <Button onClick={() => replace(comment, { ...comment, line: moved })}>
                      Move to line {moved.number}
                    </Button>
                  )}
                </div>
                {box(comment)}
              </li>
            );
          })}
        </ul>
      )}
      {diff && (
        <ChangedFiles
          key={String(isFolded)}
          diff={diff}
          isFolded={isFolded}
          beside={beside}
          onComment={open}
          under={under}
        />
      )}
      <SendReview
        session={session.id}
        comments={comments}
        isOutdated={(line) => isOutdated(line) || Boolean(data?.overtaken.includes(line.path))}
        onSent={() => store([])}
      />
    </div>
  );
}
