import type { Approval, HandoffSummary, Message, Overlap, Session, TaskSummary } from "../../../bindings";
import { plural } from "../../../design/text/plural";
import type { Tone } from "../../../design/tone";

interface LinkStyle {
  /** Reads between the two ends' names. */
  verb: string;
  colour: string;
  arrow: boolean;
  dashes?: string;
  label?: { text: string; tone: Tone };
}

/** A new kind of edge is a line here, and a function that finds its links. */
const LINK_STYLES = {
  succession: { verb: "was followed by", colour: "var(--line-control)", arrow: true },
  handing: {
    verb: "is handing off to",
    colour: "var(--accent)",
    arrow: true,
    dashes: "3 3",
    label: { text: "handing off", tone: "accent" },
  },
  handed: {
    verb: "handed off to",
    colour: "var(--line-control)",
    arrow: true,
    label: { text: "handed off", tone: "neutral" },
  },
  delegated: {
    verb: "delegated a task to",
    colour: "var(--accent)",
    arrow: true,
    label: { text: "delegated", tone: "accent" },
  },
  collision: {
    verb: "was refused a write by the lease of",
    colour: "var(--danger)",
    arrow: true,
    label: { text: "collision", tone: "danger" },
  },
  message: {
    verb: "sent the last message to",
    colour: "var(--line-control)",
    arrow: true,
    label: { text: "message", tone: "neutral" },
  },
  possible: {
    verb: "may overlap with",
    colour: "var(--line-control)",
    arrow: false,
    dashes: "4 3",
    label: { text: "may overlap", tone: "neutral" },
  },
  seen: {
    verb: "has changed the same files as",
    colour: "var(--attention)",
    arrow: false,
    label: { text: "same files", tone: "attention" },
  },
} satisfies Record<string, LinkStyle>;

/** A relation between two sessions, by id. It is drawn while both are. */
export interface Link {
  kind: keyof typeof LINK_STYLES;
  from: string;
  to: string;
  /** Takes the place of the usual label. */
  text?: string;
  /** All that the label has no room for. */
  detail?: string;
}

export function styleOf({ kind, text }: Link): LinkStyle {
  const style: LinkStyle = LINK_STYLES[kind];
  return style.label && text ? { ...style, label: { ...style.label, text } } : style;
}

/** Who took over from whom: by a handoff, or else only by coming next. */
export function successions(
  sessions: Pick<Session, "id" | "predecessor">[],
  handoffs: Pick<HandoffSummary, "source" | "successor" | "state">[],
): Link[] {
  const handed = handoffs.flatMap(({ source, successor, state }): Link[] =>
    successor && state !== "CANCELLED"
      ? [{ kind: state === "COMPLETE" ? "handed" : "handing", from: source, to: successor }]
      : [],
  );
  const followed = sessions.flatMap(({ id, predecessor }): Link[] =>
    predecessor && !handed.some(({ from, to }) => from === predecessor && to === id)
      ? [{ kind: "succession", from: predecessor, to: id }]
      : [],
  );
  return [...followed, ...handed];
}

/** From each open task's receiver to its worker. Two tasks between the same two sessions are one edge. */
export function delegations(tasks: Pick<TaskSummary, "id" | "standing" | "receiver" | "worker">[]): Link[] {
  const links = new Map<string, Link>();
  for (const { id, standing, receiver: from, worker: to } of tasks) {
    if (standing === "DONE" || !from || !to || from === to) continue;
    const earlier = links.get(`${from} ${to}`)?.text;
    links.set(`${from} ${to}`, { kind: "delegated", from, to, text: earlier ? `${earlier}, ${id}` : id });
  }
  return [...links.values()];
}

/** From each refused writer to the holder. Two cards between the same two sessions are one edge. */
export function collisions(open: Pick<Approval, "kind" | "session" | "subject">[]): Link[] {
  const links = open.flatMap(({ kind, session, subject }): Link[] =>
    kind === "lease" && session && subject ? [{ kind: "collision", from: session, to: subject }] : [],
  );
  return [...new Map(links.map((link) => [`${link.from} ${link.to}`, link])).values()];
}

/** One edge for all that two sessions have sent each other, pointing the way of the newest, which comes first. */
export function conversations(messages: Pick<Message, "from" | "to" | "state">[]): Link[] {
  const pairs = new Map<string, { from: string; to: string; count: number; queued: number }>();
  for (const { from, to, state } of messages) {
    if (!from || !to || state === "UNDELIVERABLE") continue;
    const key = [from, to].sort().join(" ");
    const pair = pairs.get(key) ?? { from, to, count: 0, queued: 0 };
    pairs.set(key, { ...pair, count: pair.count + 1, queued: pair.queued + Number(state === "QUEUED") });
  }
  return [...pairs.values()].map(({ from, to, count, queued }) => ({
    kind: "message",
    from,
    to,
    text: plural(count, "message"),
    detail: queued > 0 ? `${queued} not delivered yet` : "all delivered",
  }));
}

/**
 * What was seen stands for what was only possible. Sessions that all share the same thing are joined in a chain,
 * since ten of them would otherwise take 45 edges; the selected one shows all of its own.
 */
export function overlapping(overlaps: Overlap[], selected: string | null): Link[] {
  const seen = new Set(overlaps.filter(({ kind }) => kind === "seen").map(({ sessions }) => sessions.join()));
  const links = new Map<string, Link>();
  for (const { kind, sessions, shared } of overlaps) {
    if (kind === "possible" && seen.has(sessions.join())) continue;
    const [from, to] = sessions;
    const more = shared.length > 1 ? ` +${shared.length - 1}` : "";
    const text = kind === "seen" ? `both changed ${shared[0]?.split("/").at(-1)}${more}` : undefined;
    const isLit = from === selected || to === selected;
    links.set(JSON.stringify([kind, shared, to, isLit && from]), {
      kind,
      from,
      to,
      text,
      detail: shared.join(", "),
    });
  }
  return [...links.values()];
}
