import { createContext } from "react";

/** Disables every button inside, for this reason. */
export const DisabledBecause = createContext<string | false>(false);
