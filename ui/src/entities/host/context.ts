import { createContext } from "react";

/** The host whose paths are shown inside. Null is this machine. */
export const HostContext = createContext<string | null>(null);
