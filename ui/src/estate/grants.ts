import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { commands, type StandingGrant } from "../bindings";
import { action, unwrap } from "./refusal";

export function useGrants(): UseQueryResult<StandingGrant[]> {
  return useQuery({
    queryKey: ["standing grants"],
    queryFn: () => unwrap(commands.standingGrants()),
    meta: { topics: ["approvals"] },
  });
}

export const approveAlways = action(commands.approveAlways);
export const revokeGrant = action(commands.revokeStandingGrant);
