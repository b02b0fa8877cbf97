import { changedFiles, lineOf } from "../../../../design/changes/files";
import type { DiffLine } from "../../../../design/changes/props";

/** A line with its neighbours in the diff, which tell one `}` from another that has taken its number. */
export interface Line extends DiffLine {
  above: string | null;
  below: string | null;
}

export interface Comment {
  /** As it was when the comment was begun. */
  line: Line;
  words: string;
}

/** A diff's lines, by `keyOf`. */
export type Lines = Map<string, Line>;

const QUOTED_CHARACTERS = 300;

export const keyOf = ({ path, side, number }: DiffLine): string => `${side} ${number} ${path}`;

export function linesOf(diff: string): Lines {
  const drawn = changedFiles(diff).flatMap(({ path, hunks }) =>
    hunks.flatMap(({ changes }) => changes.map((change) => lineOf(path, change))),
  );
  const texts = new Map(drawn.map((line) => [keyOf(line), line.text]));
  const near = (line: DiffLine, step: number): string | null =>
    texts.get(keyOf({ ...line, number: line.number + step })) ?? null;
  return new Map(
    drawn.map((line) => [keyOf(line), { ...line, above: near(line, -1), below: near(line, 1) }]),
  );
}

/** Whether the diff has that very line, at that number. One of its neighbours may have been edited. */
export function holds(lines: Lines, line: Line): boolean {
  const now = lines.get(keyOf(line));
  if (now?.text !== line.text) return false;
  const known = (["above", "below"] as const).filter((it) => line[it] !== null && now[it] !== null);
  return known.length === 0 || known.some((it) => line[it] === now[it]);
}

/** The only line of its file that reads the same. It is offered to the owner, and never taken unasked. */
export function likeness(lines: Lines, { path, side, text }: Line): Line | undefined {
  const same = [...lines.values()].filter((it) => it.path === path && it.side === side && it.text === text);
  return same.length === 1 ? same[0] : undefined;
}

export function nameOf({ path, side, number }: DiffLine): string {
  return `${path}, ${side === "old" ? "removed " : ""}line ${number}`;
}

export function inOrder(comments: Comment[]): Comment[] {
  return comments.toSorted((a, b) => a.line.path.localeCompare(b.line.path) || a.line.number - b.line.number);
}

/** The one reply that carries a review. `isOutdated` is asked of each comment's line. */
export function replyText(note: string, comments: Comment[], isOutdated: (line: Line) => boolean): string {
  const parts = comments.map(({ line, words }) => {
    const characters = [...line.text];
    const quote =
      characters.slice(0, QUOTED_CHARACTERS).join("") + (characters.length > QUOTED_CHARACTERS ? "…" : "");
    const since = isOutdated(line) ? " (as it was when I commented; it may have changed or moved since)" : "";
    return `${nameOf(line)}${since}:\n> ${quote}\n${words.trim()}`;
  });
  const heading =
    parts.length > 0 && 'My comments on your changes. The line after each ">" is quoted from the file.';
  return [note.trim(), heading, ...parts].filter(Boolean).join("\n\n");
}
