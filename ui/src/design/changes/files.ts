import { type ChangeData, type FileData, type HunkData, parseDiff } from "react-diff-view";
import type { DiffLine } from "./props";

export interface ChangedFile {
  path: string;
  /** What happened to it, beyond its lines. */
  notes: string[];
  type: FileData["type"];
  hunks: HunkData[];
  added: number;
  removed: number;
}

const START = "diff --git ";

/** The library misreads the header of a file with no lines to show, or with a space in its name, so that is read here. */
export function changedFiles(diff: string): ChangedFile[] {
  return `\n${diff}`
    .split(`\n${START}`)
    .slice(1)
    .map((text) => {
      const [names = "", ...header] = (text.split("\n@@", 1)[0] ?? "").split("\n");
      const field = (name: string): string | undefined =>
        header.find((line) => line.startsWith(`${name} `))?.slice(name.length + 1);
      const { hunks = [], type = "modify" } = parseDiff(START + text)[0] ?? {};
      const changes = hunks.flatMap((hunk) => hunk.changes);
      const notes = [
        field("new file") && "new",
        field("deleted file") && "deleted",
        field("rename from") && `was ${field("rename from")}`,
        field("new mode") && `mode ${field("old mode")} → ${field("new mode")}`,
        field("Binary files") && "binary",
      ];
      return {
        // Unless it was renamed, the line holds one name twice.
        path: field("rename to") ?? names.slice((names.length + 1) / 2).replace("b/", ""),
        notes: notes.filter((note): note is string => Boolean(note)),
        type,
        hunks,
        added: changes.filter(({ type }) => type === "insert").length,
        removed: changes.filter(({ type }) => type === "delete").length,
      };
    });
}

export function lineOf(path: string, change: ChangeData): DiffLine {
  return {
    path,
    side: change.type === "delete" ? "old" : "new",
    number: change.type === "normal" ? change.newLineNumber : change.lineNumber,
    text: change.content,
  };
}
