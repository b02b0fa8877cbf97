import { Check, CircleAlert, Download, Hourglass, KeyRound } from "lucide-react";
import type { HostView, Reach } from "../../bindings";
import type { Look } from "../../design/look";
import { NOT_REACHABLE, notReachable } from "./reach";

export function lookOfHost({ state, prompt, problem, unreachable_since }: HostView): Look {
  if (prompt) return { label: "Its login needs you", icon: KeyRound, tone: "attention" };
  const lost = unreachable_since ? notReachable(unreachable_since) : NOT_REACHABLE;
  switch (state.is) {
    case "connected":
      return { label: "Connected", icon: Check, tone: "good" };
    case "connecting":
      return problem ? lost : { label: "Connecting", icon: Hourglass, tone: "accent" };
    case "needs_program":
      return {
        label: state.found ? "Needs an upgrade" : "Needs Watchbill",
        icon: Download,
        tone: "attention",
      };
    case "installing":
      return { label: "Installing", icon: Hourglass, tone: "accent" };
    case "waiting":
      return lost;
    case "stopped":
      return { ...lost, icon: CircleAlert, tone: "danger" };
  }
}

export function commandOf(reach: Reach): string {
  return reach.by === "ssh" ? `ssh ${reach.destination}` : reach.line;
}
