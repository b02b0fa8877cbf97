import type { AgentQuestion, Approval } from "../../bindings";

/** What the owner has picked and typed for one question. */
export interface Choice {
  labels: string[];
  words: string;
}

export const NO_CHOICE: Choice = { labels: [], words: "" };

/** An agent's own question or plan, as against a prompt for leave to run something. */
export function isAsking({ kind, act }: Approval): boolean {
  return kind === "prompt" && (act === "question" || act === "plan");
}

export function canBeAnswered({ state, waiter, is_reached_by_keys = false }: Approval): boolean {
  return state === "WAITING" && (waiter !== null || is_reached_by_keys);
}

export function answerOf({ options }: AgentQuestion, { labels, words }: Choice): string {
  const chosen = options.map(({ label }) => label).filter((label) => labels.includes(label));
  return [...chosen, ...(words.trim() ? [words] : [])].join(", ");
}
