import type { TaskDraft } from "../../../bindings";

export interface Field {
  label: string;
  /** What it is for, or what holds if it is left empty. */
  hint: string;
  /** A list holds one entry on each line. */
  shape?: "prose" | "list" | "number";
  isCode?: boolean;
  choices?: Record<string, string>;
}

export const FIELDS = {
  title: { label: "Title", hint: "The start of the outcome" },
  outcome: {
    label: "Outcome",
    hint: "What is true when it is done? Or paste a list of tasks",
    shape: "prose",
  },
  acceptance: { label: "Acceptance", hint: "How you will judge it, one on each line", shape: "list" },
  exclusions: { label: "Exclusions", hint: "What is no part of it, one on each line", shape: "list" },
  scope: {
    label: "Scope",
    hint: "Everything. Or such as: src, tests/*.py",
    shape: "list",
    isCode: true,
  },
  frozen_inputs: { label: "Frozen inputs", hint: "Files that must not change", shape: "list", isCode: true },
  depends_on: { label: "Depends on", hint: "Such as: T-1, T-2" },
  method: { label: "Method", hint: "A file that says how", isCode: true },
  verifier: { label: "Verifier", hint: "Such as: npm test", isCode: true },
  timeout_seconds: { label: "Time limit", hint: "In seconds", shape: "number" },
  preflight: { label: "Preflight", hint: "A command to pass first", isCode: true },
  evidence_path: { label: "Evidence", hint: "A file the worker must leave", isCode: true },
  review: { label: "Review", hint: "", choices: { "": "None", yes: "By you or another session" } },
  owner_gates: { label: "Owner’s gates", hint: "Such as: git push", shape: "list" },
  rollback: { label: "Rollback", hint: "How to take the work back", shape: "prose" },
  policy: {
    label: "Model policy",
    hint: "",
    choices: { "": "The harness’s default", EXTENDED: "A named model", ROUTED: "The project’s, by role" },
  },
  harness: { label: "Harness", hint: "", choices: { "": "Any" } },
  target: { label: "Target branch", hint: "The main checkout’s", isCode: true },
  name: { label: "Model name", hint: "As the harness knows it", isCode: true },
  role: { label: "Role", hint: "From [models] in the policy" },
  effort: { label: "Effort", hint: "Such as: high" },
  budget: { label: "Budget", hint: "Tokens, over all attempts", shape: "number" },
  may_raise: {
    label: "Who may raise it",
    hint: "",
    choices: { "": "Only you", receiver: "The receiver too" },
  },
} satisfies Record<string, Field>;

export type FieldName = keyof typeof FIELDS;

/** The form, as it was typed. */
export type Typed = Partial<Record<FieldName, string>>;

const entries = Object.entries(FIELDS) as [FieldName, Field][];
const LARGEST = 2 ** 32 - 1;

/** Whatever was stored, the form opens. */
export function readTyped(stored: string): Typed {
  try {
    return Object.fromEntries(Object.entries(JSON.parse(stored)).filter(([, it]) => typeof it === "string"));
  } catch {
    return {};
  }
}

/** Why the form can't be sent yet. `needed` are the fields that have no default here. */
export function gapIn(typed: Typed, needed: FieldName[]): string | false {
  const labels = (names: FieldName[]): string => names.map((name) => FIELDS[name].label).join(", ");
  const [absent, wrong] = [needed.filter((name) => !typed[name]?.trim()), unreadable(typed)];
  return (
    (absent.length > 0 && `Still missing: ${labels(absent)}`) ||
    (wrong.length > 0 && `Use a whole number for: ${labels(wrong)}`)
  );
}

/** Only a guess at what was pasted, to choose the form's mode by. The backend reads the list. */
export function looksLikeList(text: string): boolean {
  const item = /^\s*([-*+•]|\d+[.)]|\[[ x]\])\s/i;
  const lines = text.split("\n").filter((line) => line.trim() && !line.trim().startsWith("#"));
  return item.test(lines[0] ?? "") && lines.filter((line) => item.test(line)).length > 1;
}

/** Null if it was left out, and NaN if it is no whole number. Thousands may be set apart. */
function whole(text = ""): number | null {
  if (!text.trim()) return null;
  const number = /^(\d+|\d{1,3}([, _]\d{3})+)$/.test(text.trim()) ? Number(text.replace(/\D/g, "")) : NaN;
  return number <= LARGEST ? number : NaN;
}

/** These can't be sent at all, so only the form can name them. */
export function unreadable(typed: Typed): FieldName[] {
  return entries
    .filter(([name, it]) => it.shape === "number" && Number.isNaN(whole(typed[name])))
    .map(([name]) => name);
}

export function draftOf(typed: Typed): TaskDraft {
  const text = (name: FieldName): string => typed[name] ?? "";
  const lines = (name: FieldName): string[] => text(name).split("\n");
  return {
    title: text("title"),
    outcome: text("outcome"),
    acceptance: lines("acceptance"),
    exclusions: lines("exclusions"),
    scope: lines("scope"),
    frozen_inputs: lines("frozen_inputs"),
    depends_on: lines("depends_on"),
    method: text("method"),
    verifier: text("verifier"),
    timeout_seconds: whole(typed.timeout_seconds),
    preflight: text("preflight"),
    evidence_path: text("evidence_path"),
    review: Boolean(typed.review),
    owner_gates: lines("owner_gates"),
    rollback: text("rollback"),
    model: {
      policy: text("policy"),
      name: typed.policy === "EXTENDED" ? text("name") : "",
      role: typed.policy === "ROUTED" ? text("role") : "",
      effort: text("effort"),
      budget: whole(typed.budget),
      may_raise: text("may_raise"),
    },
    harness: text("harness"),
    target: text("target"),
  };
}

/** A stored task, as it would be typed. */
export function typedOf({ model = {}, review, depends_on = [], ...rest }: TaskDraft): Typed {
  const fields = Object.entries({ ...rest, ...model });
  return {
    ...Object.fromEntries(fields.map(([name, value]) => [name, [value ?? ""].flat().join("\n")])),
    depends_on: depends_on.join(", "),
    review: review ? "yes" : "",
    policy: model.name ? "EXTENDED" : (model.policy ?? ""),
  };
}
