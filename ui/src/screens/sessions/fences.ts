import { Archive, LogIn, LogOut } from "lucide-react";
import type { FenceKind } from "../../bindings";
import type { Look } from "../../design/look";

/** Why a rotation keeps a session from writing. */
export const FENCES: Record<FenceKind, Look & { meaning: string }> = {
  HANDING_OVER: {
    label: "Handing over",
    icon: LogOut,
    tone: "accent",
    meaning: "It can’t write while its work passes to a successor.",
  },
  INHERITING: {
    label: "Taking over",
    icon: LogIn,
    tone: "accent",
    meaning: "It can only read until it has acknowledged its handoff.",
  },
  ARCHIVED: {
    label: "Archived",
    icon: Archive,
    tone: "neutral",
    meaning: "Its work has passed to a successor, and it can no longer write.",
  },
};
