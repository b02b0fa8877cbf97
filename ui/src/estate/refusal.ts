import type { Code, Refusal } from "../bindings";

type Reply<Data> = { status: "ok"; data: Data } | { status: "error"; error: Refusal };

/** The backend's reason for not doing something, with how to mend it. */
export class RefusalError extends Error {
  readonly code: Code;
  readonly hint: string;

  constructor({ code, message, hint }: Refusal) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

/** A command's data, or else its refusal, thrown. */
export async function unwrap<Data>(command: Promise<Reply<Data>>): Promise<Data> {
  const reply = await command;
  if (reply.status === "ok") return reply.data;
  // Tauri's own failures, such as arguments that it could not read, arrive as a bare string.
  throw typeof reply.error === "string" ? new Error(reply.error) : new RefusalError(reply.error);
}

/** A command as the other layers call it: it gives its data, or throws its refusal. */
export function action<Args extends unknown[], Data>(
  command: (...args: Args) => Promise<Reply<Data>>,
): (...args: Args) => Promise<Data> {
  return (...args) => unwrap(command(...args));
}
