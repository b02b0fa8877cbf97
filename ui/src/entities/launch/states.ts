import { CircleAlert, CircleDot, CircleSlash, Hourglass, SquareTerminal, TriangleAlert } from "lucide-react";
import type { Launch, LaunchState } from "../../bindings";
import type { Look } from "../../design/look";

export const LAUNCH_STATES: Record<LaunchState, Look> = {
  STARTING: { label: "Starting", icon: Hourglass, tone: "neutral" },
  WAITING: { label: "Waiting, not started", icon: TriangleAlert, tone: "attention" },
  MANUAL: { label: "Start it yourself", icon: SquareTerminal, tone: "attention" },
  STARTED: { label: "Started", icon: CircleDot, tone: "good" },
  FAILED: { label: "Failed to start", icon: CircleAlert, tone: "danger" },
  CANCELLED: { label: "Cancelled", icon: CircleSlash, tone: "neutral" },
};

export function launchName({ role, handoff }: Launch): string {
  return role ?? (handoff ? "Successor" : "Session");
}
