/** A walk by mouse through the window, which stops wherever there is something new to see. */
import { type AppWindow, EDGE_LABEL, GRAPH_NODE, Key } from "./window";

export type Stop = (name: string) => Promise<unknown>;

const DIALOG = "[role=dialog]";
const SCREENS: Record<string, string[]> = {
  Sessions: [],
  Inbox: [],
  Tasks: [],
  Handoffs: [],
  Peers: [],
  Ledger: ["Timeline", "Records", "Goal", "Packet", "Briefs", "Spend"],
  Settings: ["Projects", "Harnesses", "Policy", "Model", "Desktop", "Storage", "Doctor"],
};

/** Every screen and each of its views, whatever they hold. */
export async function tourScreens(window: AppWindow, stop: Stop): Promise<void> {
  for (const [screen, views] of Object.entries(SCREENS)) {
    await window.click("button", new RegExp(`^${screen}$`));
    await window.shows(screen, "h1");
    if (views.length === 0) await stop(screen.toLowerCase());
    for (const view of views) {
      await window.click("radio", view);
      await stop(`${screen}-${view}`.toLowerCase());
    }
  }
}

/** Waits until every scripted agent has played its part. It leaves the window on the graph. */
export async function startDemo(window: AppWindow): Promise<void> {
  await window.click("button", "Try the demo");
  await window.shows(/needs you/i, GRAPH_NODE);
  await window.click("button", "Tasks");
  await window.shows(/T-1.*Ready to accept.*T-2.*Needs your decision/s, '[aria-label="To decide"]');
  await window.click("button", "Inbox");
  for (const card of ["both want to write", "Should a shopper be told", "Review the handoff"])
    await window.shows(card, "article");
  await window.click("button", "Sessions");
  for (const sign of ["Ended red", "Checks stale"]) await window.shows(sign, GRAPH_NODE);
  await window.shows("1 message", EDGE_LABEL);
}

/** What the demo holds beyond the screens themselves: panels, pages, menus and dialogs. */
export async function tourDemo(window: AppWindow, stop: Stop): Promise<void> {
  async function peek(name: string, button: RegExp | string, what = DIALOG): Promise<void> {
    await window.click("button", button);
    await window.shows(/\S/, what);
    await stop(name);
    await window.press(Key.Escape);
    await window.shows(/^$/, what);
  }
  async function tabs(name: string, ...names: string[]): Promise<void> {
    for (const tab of names) {
      await window.click("tab", new RegExp(`^${tab}$`));
      await stop(`${name}-${tab}`.toLowerCase());
    }
  }

  await window.click("button", "Sessions");
  await peek("new-session", "New session");
  await peek("projects-menu", "Project:", "[role=menu]");
  await peek("palette", "Jump to");
  await peek("shortcuts", "Shortcuts");
  await peek("lane", /Explore/);
  await window.click("button", /shop . MAIN Working/);
  await tabs("inspector", "Changes", "Timeline", "Terminal", "Activity", "Details", "Conversation");
  await window.click("button", "Show at full width");
  await stop("conversation");
  await window.click("button", "Narrow the inspector");
  await peek("rename", "Rename");
  await window.click("button", "Close the inspector");
  await window.click("radio", "List");
  await stop("sessions-list");
  await window.click("radio", "Graph");

  await window.click("button", "Inbox");
  await peek("always-allow", "Always allow");
  await window.click("button", "Review the handoff");
  await window.shows("Claimed", "[aria-label=Preview]");
  await stop("handoff");
  await peek("handoff-cancel", "Cancel handoff");
  await window.click("button", "Approve rotation");
  await window.shows("The source is archived", "[aria-label=Rotation]");
  await stop("rotation");

  await window.click("button", "Inbox");
  await window.click("button", /^Approve force/);
  await window.click("button", "Give it a worktree");
  await window.click("button", "Tell them after 10 s");
  await window.shows("Answered", "[aria-label=History]");
  // Settled cards keep their places until the pointer leaves them.
  await window.click("button", "Inbox");
  await window.shows(/^$/, "article");
  await window.evaluate(`const row = document.querySelector(".history details:has(code)");
    row.open = true;
    row.scrollIntoView();`);
  await stop("inbox-history");

  await window.click("button", "Tasks");
  await window.click("button", "Read the audit");
  await window.shows("few_cents.sh", ".reported-diff");
  await stop("audit");
  await peek("correction", "Request correction");
  await peek("waiver", /^Accept$/);
  await peek("raise", "Raise model");
  await tabs("task", "Changes", "Report", "Attempts", "Task");
  await window.click("button", "All tasks");
  await window.click("button", "New task");
  await stop("new-task");

  await window.click("button", "Settings");
  await window.click("radio", "Projects");
  await window.click("button", "Timeline of");
  await window.shows(/Point \d/, ".points");
  await stop("timeline");
  await window.click("button", /^(?!The first).*\d files?\b.*Point \d/);
  await window.shows(/\S/, ".point .changed-file");
  await stop("timeline-diff");
  await window.click("button", "Rewind to before");
  await window.shows("Where", ".dialog");
  await stop("rewind");
  await window.click("button", /^Cancel$/);
  await window.click("button", /^Close$/);
  await window.click("radio", "Storage");
  await peek("remove-data", "Remove data of");

  await window.click("button", "Peers");
  await window.type("Search", "retry");
  await window.shows(/\S/, ".hit");
  await stop("search");
  await window.click("button", /Retry charges on 503/);
  await window.shows("idempotency", "[aria-label=Published]");
  await stop("snapshot");
}
