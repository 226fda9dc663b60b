// A stand-in for the agents' models, on loopback. It makes the calls that it is given and then says "done", so it
// shows what reaches a model, and never what a real one would choose.

import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";

export interface Call {
  tool: string;
  input: Record<string, unknown>;
}

/** Chooses a call, given the request that holds the results of the earlier ones. */
export type Move = (request: string) => Call;

type Event = Record<string, unknown>;

function forClaude(turn: number, call?: Call): Event[] {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [block, delta] = call
    ? [
        { type: "tool_use", id: `toolu_${turn}`, name: call.tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "done" },
      ];
  return [
    { type: "message_start", message: { id: `msg_${turn}`, role: "assistant", model: "stand-in", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function forCodex(turn: number, call?: Call): Event[] {
  const id = `turn_${turn}`;
  // Its model calls each tool from a script.
  const script = `text(await tools.${call?.tool}(${JSON.stringify(call?.input)}))`;
  const item = call
    ? { type: "custom_tool_call", call_id: id, name: "exec", input: script }
    : { type: "message", role: "assistant", id, content: [{ type: "output_text", text: "done" }] };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } } },
  ];
}

function forGemini(_turn: number, call?: Call): Event[] {
  const part = call ? { functionCall: { name: call.tool, args: call.input } } : { text: "done" };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
}

async function bodyOf(request: IncomingMessage): Promise<string> {
  const bytes = await buffer(request);
  return (request.headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes).toString();
}

/** Serves while `talk` runs, and gives the requests of the conversation in their order. */
export async function withModel(moves: Move[], talk: (address: string) => Promise<void>): Promise<string[]> {
  const requests: string[] = [];
  const failures: unknown[] = [];
  const server = createServer(async (request, response) => {
    const [path, body] = [request.url ?? "", await bodyOf(request)];
    if (request.method !== "POST" || /count/i.test(path)) {
      response.writeHead(request.method === "GET" ? 404 : 200).end('{"input_tokens":1,"totalTokens":1}');
      return;
    }
    const speak = path.includes("/messages") ? forClaude : path.includes("/responses") ? forCodex : forGemini;
    // An agent also asks for titles and summaries, without tools.
    const isTurn = speak === forCodex || JSON.parse(body).tools?.length > 0;
    const turn = isTurn ? requests.push(body) - 1 : -1;
    let call: Call | undefined;
    try {
      call = moves[turn]?.(body);
    } catch (failure) {
      failures.push(failure);
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of speak(turn, call)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    await talk(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  } finally {
    server.close();
    server.closeAllConnections();
  }
  if (failures.length > 0) throw failures[0];
  return requests;
}
