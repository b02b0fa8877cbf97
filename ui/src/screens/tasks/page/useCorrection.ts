import type { Correction, LineComment, Task } from "../../../bindings";
import { useDraft } from "../../../design/text/useDraft";

export type Line = Omit<LineComment, "text">;

export interface CorrectionDraft {
  note: string;
  /** With those that are open and still empty. */
  comments: LineComment[];
  /** What would be sent. */
  correction: Correction;
  setNote: (note: string) => void;
  /** Null takes the comment away. */
  comment: (line: Line, text: string | null) => void;
  clear: () => void;
}

export function isSameLine(one: Line, other: Line): boolean {
  return one.path === other.path && one.line === other.line && one.is_removed === other.is_removed;
}

/** The correction being written. It belongs to one attempt, since line numbers do. */
export function useCorrection({ project, id, attempts }: Task): CorrectionDraft {
  const name = `correction:${project}:${id}:${attempts.length}`;
  const [note, setNote] = useDraft(name);
  const [stored, store] = useDraft(`${name}:lines`);
  const comments = parse(stored);
  return {
    note,
    comments,
    correction: { note, comments: comments.filter(({ text }) => text.trim()) },
    setNote,
    comment(line, text) {
      const next = comments.filter((it) => !isSameLine(it, line));
      if (text !== null) next.push({ ...line, text });
      next.sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line || +b.is_removed - +a.is_removed);
      store(next.length > 0 ? JSON.stringify(next) : "");
    },
    clear() {
      setNote("");
      store("");
    },
  };
}

function parse(stored: string): LineComment[] {
  try {
    return JSON.parse(stored);
  } catch {
    return [];
  }
}
