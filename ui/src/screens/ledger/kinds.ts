import { Flag, LifeBuoy, PencilLine, ShieldCheck, Ship, StickyNote } from "lucide-react";
import type { EntryKind } from "../../bindings";
import type { Look } from "../../design/look";

export const KINDS: Record<EntryKind, Look & { meaning: string }> = {
  note: {
    label: "Note",
    meaning: "Something the next session should know",
    icon: StickyNote,
    tone: "neutral",
  },
  ship: { label: "Ship", meaning: "Work that landed", icon: Ship, tone: "good" },
  gate: { label: "Gate", meaning: "A check, or a stopped command", icon: ShieldCheck, tone: "accent" },
  correction: {
    label: "Correction",
    meaning: "Something that turned out wrong",
    icon: PencilLine,
    tone: "danger",
  },
  cushion: {
    label: "Cushion",
    meaning: "Written by Watchbill for a session that ended without a closeout",
    icon: LifeBuoy,
    tone: "attention",
  },
  closeout: { label: "Closeout", meaning: "Where a session left the work", icon: Flag, tone: "neutral" },
};

export const KIND_NAMES = Object.keys(KINDS) as EntryKind[];
