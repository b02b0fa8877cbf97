import type { PointCause, RestorePoint } from "../../bindings";
import { plural } from "../../design/text/plural";

interface CauseWords {
  /** Stands in for the call, where there is none. */
  title: string;
  /** Who made the change, where no session is named. */
  who: string;
  before: string;
}

export const CAUSES: Record<PointCause, CauseWords> = {
  first: { title: "The first restore point", who: "", before: "before this point" },
  call: { title: "A call", who: "A session", before: "before this call" },
  outside: {
    title: "Changes made outside any call",
    who: "You, or a program",
    before: "before these changes",
  },
  rewind: { title: "A rewind", who: "You", before: "before this rewind" },
};

export function changedWords({ files, moves_git, cause, other_change }: RestorePoint): string {
  if (other_change) return other_change;
  if (!moves_git || cause === "first") return plural(files, "file");
  return files > 0 ? `${plural(files, "file")}, git` : "Git only";
}

/** The folders that hold a path, nearest first. */
export function foldersOf(path: string): string[] {
  const names = path.split("/").filter(Boolean);
  if (path.startsWith("/")) return [];
  return names
    .slice(1)
    .map((_, index) => `${names.slice(0, index + 1).join("/")}/`)
    .reverse();
}
