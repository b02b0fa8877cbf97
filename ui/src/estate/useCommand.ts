import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { type Reply, unwrap } from "./refusal";

/** Runs a command that changes something. What it changed reaches the screen by event, as any other change does. */
export function useCommand<Data, Input = void>(
  command: (input: Input) => Promise<Reply<Data>>,
): UseMutationResult<Data, Error, Input> {
  return useMutation({ mutationFn: (input: Input) => unwrap(command(input)) });
}
