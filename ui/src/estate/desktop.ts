import {
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import { commands, type DesktopSettings, type Destination, events, type OpenerSettings } from "../bindings";
import { action, unwrap } from "./refusal";

/** Enters or leaves the demo. It has an estate of its own, so nothing read from the other may stay in the cache. */
export function useDemoSwitch(): UseMutationResult<unknown, Error, "start" | "leave"> {
  const client = useQueryClient();
  return useMutation({
    mutationFn: (move: "start" | "leave") =>
      unwrap(move === "start" ? commands.startDemo() : commands.leaveDemo()),
    onSuccess: () => client.resetQueries(),
  });
}

export function useOpenerSettings(): UseQueryResult<OpenerSettings> {
  return useQuery({
    queryKey: ["opener settings"],
    queryFn: () => unwrap(commands.openerSettings()),
    // Programs are installed behind the estate's back.
    staleTime: 0,
    meta: { topics: ["desktop"] },
  });
}

export function useDesktopSettings(): UseQueryResult<DesktopSettings> {
  return useQuery({
    queryKey: ["desktop settings"],
    queryFn: () => unwrap(commands.desktopSettings()),
    // Panels come and go behind the estate's back.
    staleTime: 0,
    meta: { topics: ["desktop"] },
  });
}

/** Tells of each click on a notification or the tray's menu, even one that opened the window, until it is stopped. */
export function onSummons(tell: (destination: Destination) => void): () => void {
  async function take(): Promise<void> {
    const destination = await unwrap(commands.takeDestination());
    if (destination) tell(destination);
  }
  const listening = events.summoned.listen(take);
  listening.then(take);
  return () => void listening.then((stop) => stop());
}

export const quit = (): Promise<unknown> => commands.quit();

export const openCheckout = action(commands.openCheckout);
export const jumpToPane = action(commands.jumpToPane);
export const setOpenerCommands = action(commands.setOpenerCommands);
export const setDesktopOptions = action(commands.setDesktopOptions);
export const setStartAtLogin = action(commands.setStartAtLogin);
