import { createContext } from "react";
import type { ConversationHit } from "../../../bindings";

/** What each row needs to know of the conversation that it is in. */
export interface Reading {
  session: string;
  /** A call with no output may yet get some. */
  isInTurn: boolean;
  isWorking: boolean;
  hit?: ConversationHit;
}

export const ReadingContext = createContext<Reading>({ session: "", isInTurn: false, isWorking: false });
