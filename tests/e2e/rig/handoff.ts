/** A handoff's draft in the window, and a scripted successor's part in it. */
import { call, conversation, type ModelRequest, type Reply } from "./model";
import type { AppWindow } from "./window";

export const TAKING_OVER = "You are taking over from another session.";
export const PREVIEW = "[aria-label=Preview]";

export const handoffTool = (input: object): Reply => call("mcp__watchbill__handoff", input);

/** The scripted successor knows only what it is sent, so it finds the id and the digest there. */
export function asked(request: ModelRequest): { id?: string; digest?: string } {
  const [, id, digest] = conversation(request).match(/"ack", id "(.+?)" and digest "(.+?)"/) ?? [];
  return { id, digest };
}

export const acknowledge = (request: ModelRequest): Reply =>
  handoffTool({ action: "ack", ...asked(request) });

export async function draftFor(window: AppWindow, threadId: string): Promise<void> {
  await window.click("button", "Handoffs");
  await window.click("button", "Draft a handoff");
  await window.click("menuitem", new RegExp(threadId.slice(0, 8)));
  await window.shows("# Handoff from", PREVIEW);
}

export const previewed = (window: AppWindow): Promise<string> =>
  window.evaluate(`return document.querySelector("${PREVIEW} pre").textContent`);

/** The words of the handoff in what a model was sent, with each voice labelled as the preview labels it. */
export function sentAsMarkdown(told: string): string {
  const blocks =
    /^WATCHBILL (HANDOFF|OWNER (note|request|answer|denial) \S+)\n([\s\S]*?)\nWATCHBILL \1 END$/gm;
  const parts = [...told.matchAll(blocks)].map(([, , what, body = ""]) =>
    what
      ? `- Owner${what === "note" ? "" : ` (${what})`}: ${body.replaceAll("\n", "\n > ")}`
      : body.replace(/^\|/gm, ""),
  );
  return parts.join(" ").trim().split(/\s+/).join(" ");
}
