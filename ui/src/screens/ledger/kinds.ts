import { Flag, LogOut, PencilLine, ShieldCheck, Ship, StickyNote } from "lucide-react";
import type { EntryKind } from "../../bindings";
import type { Look } from "../../design/look";

export const KINDS: Record<EntryKind, Look & { meaning: string }> = {
  note: {
    label: "Note",
    meaning: "Something the next session should know",
    icon: StickyNote,
    tone: "neutral",
  },
  ship: { label: "Ship", meaning: "A commit, or a finished step", icon: Ship, tone: "good" },
  gate: { label: "Gate", meaning: "A check, or a stopped command", icon: ShieldCheck, tone: "accent" },
  correction: {
    label: "Correction",
    meaning: "Something that turned out wrong",
    icon: PencilLine,
    tone: "danger",
  },
  cushion: {
    label: "Ending",
    meaning: "How a session ended and what it changed, as Watchbill saw it",
    icon: LogOut,
    tone: "neutral",
  },
  closeout: { label: "Closeout", meaning: "Where a session left the work", icon: Flag, tone: "neutral" },
};

export const KIND_NAMES = Object.keys(KINDS) as EntryKind[];
