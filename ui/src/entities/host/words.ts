import type { CutOff } from "../../bindings";

const NAMED = 4;
const AND = new Intl.ListFormat("en-GB");

export function hostList(names: string[]): string {
  return AND.format(
    names.length > NAMED ? [...names.slice(0, NAMED - 1), `${names.length - NAMED + 1} other hosts`] : names,
  );
}

/** The buttons that their operations are not named for. */
const BUTTONS: Record<string, string> = {
  approve_always: "Always allow",
  answer_prompt: "answer",
  answer_question: "answer",
  reply: "reply",
  launch: "Start session",
  send_task: "Delegate",
  log: "ledger entry",
};

export function cutOffInWords({ operation, is_yes, card, outcome }: CutOff, host: string): string {
  const words = operation.replaceAll("_", " ");
  const decision = is_yes === null ? undefined : is_yes ? "Approve" : "Deny";
  const button = decision ?? BUTTONS[operation] ?? words.charAt(0).toUpperCase() + words.slice(1);
  const yours = `Your ${button}${card ? ` for “${card}”` : ""} on ${host}`;
  switch (outcome?.was) {
    case undefined:
      return `${yours}: it is not yet known whether it took effect.`;
    case "done":
      return `${yours} took effect.`;
    case "not_done":
    case "refused":
      return `${yours} did not take effect.`;
    case "cut_short":
      return `${yours} was cut short there. Look at what it did before you press it again.`;
  }
}
