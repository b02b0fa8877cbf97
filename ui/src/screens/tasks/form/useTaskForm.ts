import type { TaskDraft } from "../../../bindings";
import { useDraft } from "../../../design/text/useDraft";
import { useDefaultVerifier } from "../../../estate/writing";
import { draftOf, type FieldName, gapIn, readTyped, type Typed } from "./fields";

export interface TaskFormState {
  project: string;
  typed: Typed;
  draft: TaskDraft;
  /** The fields that have no default in this project. */
  needed: FieldName[];
  /** Why it can't be sent yet. */
  gap: string | false;
  /** The project's checks, as one command. */
  checks: string | null | undefined;
  change: (name: FieldName, value: string) => void;
  /** For when it has been sent. */
  forget: () => void;
}

/** Only what is typed over `start` is kept as the draft `name`, so the other fields follow the task that they came from. */
export function useTaskForm(project: string, name: string, start: Typed = {}): TaskFormState {
  const [stored, store] = useDraft(name);
  const checks = useDefaultVerifier(project).data;
  const own = readTyped(stored);
  const typed = { ...start, ...own };
  const needed: FieldName[] = checks === null ? ["outcome", "verifier"] : ["outcome"];
  return {
    project,
    typed,
    draft: draftOf(typed),
    needed,
    gap: gapIn(typed, needed),
    checks,
    change: (field, value) => store(JSON.stringify({ ...own, [field]: value })),
    forget: () => store(""),
  };
}
