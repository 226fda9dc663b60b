// A real nginx on loopback that ends TLS in front of Skilltree.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { expect } from "@playwright/test";
import type { Installation } from "./installation.ts";

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** `headers` replace the client's own; an empty one is removed. Kill the process to stop it. */
export async function startProxy(
  skilltree: Installation,
  port: number,
  target: string,
  headers: Record<string, string>,
): Promise<ChildProcess> {
  const cwd = skilltree.home;
  const certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout proxy.key -out proxy.crt";
  execFileSync("openssl", certificate.split(" "), { cwd, stdio: "ignore" });
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  const settings = Object.entries(headers).map(([name, value]) => `proxy_set_header ${name} "${value}";`);
  // As root, nginx looks its default group up, which not every system has.
  const user = process.getuid?.() === 0 ? "user root root;" : "";
  skilltree.write(
    "nginx.conf",
    `${user} daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; proxy_buffering off; ${folders.join(" ")}
      server {
        listen 127.0.0.1:${port} ssl; ssl_certificate proxy.crt; ssl_certificate_key proxy.key;
        location / { proxy_pass ${target}; proxy_set_header X-Forwarded-Proto https; ${settings.join(" ")} }
      }
    }`,
  );
  const args = ["-p", cwd, "-c", "nginx.conf", "-e", "stderr"];
  const proxy = spawn(process.env.NGINX_BINARY ?? "nginx", args, { cwd, stdio: ["ignore", "ignore", "inherit"] });
  await expect(async () => {
    const socket = connect(port, "127.0.0.1");
    await once(socket, "connect");
    socket.destroy();
  }).toPass({ timeout: 15_000 });
  return proxy;
}
