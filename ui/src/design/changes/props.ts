import type { ReactNode } from "react";

/** A line of a diff. A removed line is numbered as it was, and any other as it is. */
export interface DiffLine {
  path: string;
  side: "old" | "new";
  number: number;
  text: string;
}

export interface ChangeSetProps {
  /** In git's unified format, of any number of files. */
  diff: string;
  /** Shows the files with these paths, or that had them, and no others. */
  only?: string[];
  /** No file opens by itself. */
  isFolded?: boolean;
  /** What to draw beside a file's name, such as a button. */
  beside?: (path: string) => ReactNode;
  /** Makes each line's number a button. */
  onComment?: (line: DiffLine) => void;
  /** What to draw under a line, such as its comment. */
  under?: (line: DiffLine) => ReactNode;
}
