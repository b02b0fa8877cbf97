import { type UseMutationResult, useMutation } from "@tanstack/react-query";

/** Runs an action that changes something. What it changed reaches the screen by event, as any other change does. */
export function useCommand<Data, Input = void>(
  command: (input: Input) => Promise<Data>,
): UseMutationResult<Data, Error, Input> {
  return useMutation({ mutationFn: (input: Input) => command(input) });
}
