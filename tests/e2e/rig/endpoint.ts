import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { World } from "./world";

export interface ChatRequest {
  path?: string;
  authorization?: string;
  body: { messages: Array<{ content: string }> };
}

/** An OpenAI-compatible endpoint on loopback, whose replies are scripted. */
export class Endpoint {
  readonly requests: ChatRequest[] = [];
  reply: (response: ServerResponse) => unknown = (response) => response.writeHead(500).end();
  url = "";
  private readonly server = createServer(async (request, response) => {
    const body = (await json(request)) as ChatRequest["body"];
    this.requests.push({ path: request.url, authorization: request.headers.authorization, body });
    this.reply(response);
  });

  static async start(world: World): Promise<Endpoint> {
    const endpoint = new Endpoint();
    await once(endpoint.server.listen(0, "127.0.0.1"), "listening");
    endpoint.url = `http://127.0.0.1:${(endpoint.server.address() as AddressInfo).port}/v1`;
    world.defer(() => endpoint.stop());
    return endpoint;
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }
}

export function completion(content: string, usage?: object): string {
  return JSON.stringify({
    choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }],
    usage,
  });
}
