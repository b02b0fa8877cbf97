import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { commands, type OwnerReply, type Steering } from "../bindings";
import { hostOf } from "./hosts";
import { useOverview } from "./projects";
import { action, unwrap } from "./refusal";

export function useSteering(session: string): UseQueryResult<Steering> {
  const isDemo = useOverview().data?.demo;
  return useQuery({
    queryKey: ["steering", session],
    queryFn: () => unwrap(commands.steering(session)),
    meta: { topics: ["sessions", "messages"], host: hostOf(session) },
    select: isDemo ? asScripted : undefined,
  });
}

/** The estate speaks of sockets and terminals, which the demo's agents don't have. */
function asScripted(steering: Steering): Steering {
  if (steering.reply.level === "unsupported") return steering;
  return {
    ...steering,
    reply: { level: "partly", note: "The demo’s agents follow a script, whatever you reply." },
    replies: steering.replies.map((it) => (it.state === "QUEUED" ? { ...it, why: null } : it)),
  };
}

/** The estate hands a reply back with its secrets masked, so what was typed is remembered until the window closes. */
const typed = new Map<string, string>();

export async function sendReply(session: string, text: string): Promise<void> {
  typed.set((await unwrap(commands.reply(session, text))).id, text);
}

/** Its words, once it is certain that the session will not get them. */
export async function takeBack({ id, text, can_be_withdrawn }: OwnerReply): Promise<string> {
  if (can_be_withdrawn) await unwrap(commands.withdrawReply(id));
  return typed.get(id) ?? text;
}

export const interruptSession = action(commands.interrupt);
export const closeSession = action(commands.closeSession);
export const dismissSession = action(commands.dismissSession);
export const answerPrompt = action(commands.answerPrompt);
