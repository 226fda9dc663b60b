// The conformance suite cannot send a header, so this adds the key. `Host` and `Origin` pass unchanged.

import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { BEARER } from "./home.ts";

export async function proxyWithKey(endpoint: string): Promise<{ url: string; close: () => void }> {
  const { hostname, port, pathname } = new URL(endpoint);
  const server = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, ...BEARER };
    const upstream = request({ hostname, port, path: incoming.url, method: incoming.method, headers }, (answer) => {
      outgoing.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
      answer.on("error", () => outgoing.destroy()).pipe(outgoing);
    });
    upstream.on("error", () => outgoing.destroy());
    outgoing.on("close", () => upstream.destroy());
    incoming.pipe(upstream);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${pathname}`,
    close: () => server.close().closeAllConnections(),
  };
}
