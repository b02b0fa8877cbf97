import type { Feedback, PullRequestView, Task } from "../../../../bindings";
import { useDraft, useDraftChoice } from "../../../../design/text/useDraft";

export const CONFLICT = "conflict";

/** What is to go to the worker. */
export interface Choice {
  has: (key: string) => boolean;
  toggle: (key: string) => void;
  /** A few words for each thing that is chosen. */
  chosen: { key: string; name: string }[];
  feedback: Feedback;
  setNote: (note: string) => void;
  clear: () => void;
}

/** What holds the pull request up is chosen to begin with. Anyone can comment, so other comments are not. */
export function useChoice(task: Task, { look, sent }: PullRequestView): Choice {
  const name = `feedback:${task.project}:${task.id}:${task.attempts.length}`;
  const [note, setNote] = useDraft(name);
  const [ticks, setTicks] = useDraftChoice<Record<string, boolean>>(`${name}:ticks`, {});
  const remarks = look?.remarks ?? [];
  const asking = remarks.filter(({ kind }) => kind === "CHANGES_REQUESTED").map(({ author }) => author);
  const all = [
    ...(look?.has_conflict
      ? [{ key: CONFLICT, name: `The conflict with ${task.target}`, isLikely: true }]
      : []),
    ...(look?.checks ?? [])
      .filter(({ outcome }) => outcome === "FAILED")
      .map(({ key, name, log }) => ({
        key,
        name: `The failure of ${name}${log ? ", with the end of its log" : ""}`,
        isLikely: true,
      })),
    ...remarks.map(({ key, kind, author, place, is_resolved }) => ({
      key,
      name: `What ${author} wrote${place ? ` on ${place}` : ""}`,
      isLikely:
        !sent.includes(key) &&
        (kind === "CHANGES_REQUESTED" || (place !== null && !is_resolved && asking.includes(author))),
    })),
  ];
  const chosen = all.filter(({ key, isLikely }) => ticks[key] ?? isLikely);
  const keys = chosen.map(({ key }) => key);
  return {
    has: (key) => keys.includes(key),
    toggle: (key) => setTicks({ ...ticks, [key]: !keys.includes(key) }),
    chosen,
    feedback: { keys: keys.filter((key) => key !== CONFLICT), conflict: keys.includes(CONFLICT), note },
    setNote,
    clear: () => {
      setNote("");
      setTicks({});
    },
  };
}
