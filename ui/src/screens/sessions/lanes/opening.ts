import { createContext } from "react";

/** Opens a lane's brief and result. The screen holds the dialog, so it outlasts a lane that folds away. */
export const OpenLane = createContext<(lane: string) => void>(() => {});
