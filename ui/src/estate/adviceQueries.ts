import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type AdviceSettings, commands } from "../bindings";
import { unwrap } from "./refusal";

export function useAdviceSettings(): UseQueryResult<AdviceSettings> {
  return useQuery({
    queryKey: ["advice settings"],
    queryFn: () => unwrap(commands.adviceSettings()),
    meta: { topics: ["advice"] },
  });
}
