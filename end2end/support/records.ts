// Records that several stories need in numbers.
import type { Agent, Installation } from "./installation.ts";

const TOPICS = ["bonsai", "compost", "sourdough", "knitting"];

/** Imports pairs of skills that are near-duplicates. */
export function importTwins(skilltree: Installation, pairs: number): void {
  for (const topic of TOPICS.slice(0, pairs)) {
    const body = Array.from({ length: 40 }, (_, step) => `${topic}${step} follows ${topic}${step + 100}.`).join("\n");
    skilltree.writeSkill(`twins/${topic}-one`, `All about ${topic}`, body);
    skilltree.writeSkill(`twins/${topic}-two`, `More on ${topic}`, `${body}\nThen wait.`);
  }
  skilltree.run("import", "twins");
}

/** A run whose first step is done, and whose steps `left` and `right` both wait for the owner. */
export async function startForkedRun(
  skilltree: Installation,
  tool: "claude" | "manual",
): Promise<{ run: string; agent: Agent }> {
  const sides = ["left", "right"];
  const workflow = {
    version: 1,
    name: "fork",
    description: "Two steps after one",
    nodes: [{ id: "first", tool: "claude" }, ...sides.map((id) => ({ id, tool }))].map((node) => ({
      ...node,
      skill: "copy-edit",
    })),
    edges: sides.map((to) => ({ from: "first", to, mode: tool === "manual" ? "manual" : "ask" })),
  };
  skilltree.write("fork.json", JSON.stringify(workflow));
  skilltree.run("workflow", "import", "fork.json");
  const agent = await skilltree.agentOnStdio("modern");
  const { run } = await agent.call<{ run: string }>("start_run", { workflow: "fork", tool: "claude" });
  await agent.call("report_run_step", { run, step: "first", outcome: "completed", summary: "Done." });
  return { run, agent };
}

/** Imports a workflow from its steps and edges. A step is Claude's, and runs `copy-edit`, unless it says otherwise. */
export function importWorkflow(skilltree: Installation, name: string, nodes: object[], edges: object[] = []): void {
  const steps = nodes.map((node) => ({ skill: "copy-edit", tool: "claude", ...node }));
  skilltree.write(`${name}.json`, JSON.stringify({ version: 1, name, description: "A workflow", nodes: steps, edges }));
  skilltree.run("workflow", "import", `${name}.json`);
}
