// What this screen does not show when the window opens.

export { LaneDialog } from "../../entities/lane/LaneDialog";
export { Inspector } from "./inspector/Inspector";
export { OlderSession } from "./inspector/OlderSession";
export { LaunchPanel } from "./launch/LaunchPanel";
export { SessionList } from "./SessionList";
