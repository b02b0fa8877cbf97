import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type AdviceSettings, commands } from "../bindings";
import { action, unwrap } from "./refusal";

export function useAdviceSettings(): UseQueryResult<AdviceSettings> {
  return useQuery({
    queryKey: ["advice settings"],
    queryFn: () => unwrap(commands.adviceSettings()),
    meta: { topics: ["advice"] },
  });
}

export const askAdvice = action(commands.askAdvice);
export const grantAdvice = action(commands.grantAdvice);
export const revokeAdvice = action(commands.revokeAdvice);
export const setAdviser = action(commands.setAdviser);
