import { type UseMutationResult, useMutation, useQueryClient } from "@tanstack/react-query";
import { commands } from "../bindings";
import { unwrap } from "./refusal";

/** Enters or leaves the demo. It has an estate of its own, so nothing read from the other may stay in the cache. */
export function useDemoSwitch(): UseMutationResult<unknown, Error, "start" | "leave"> {
  const client = useQueryClient();
  return useMutation({
    mutationFn: (move: "start" | "leave") =>
      unwrap(move === "start" ? commands.startDemo() : commands.leaveDemo()),
    onSuccess: () => client.resetQueries(),
  });
}
