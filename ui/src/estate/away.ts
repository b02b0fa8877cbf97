import { commands } from "../bindings";
import { action } from "./refusal";

export const ownerIsBack = action(commands.ownerIsBack);
export const ownerLooks = action(commands.ownerLooks);
export const dismissAway = action(commands.dismissAway);
