// A git repository of skills in a scratch home.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Home } from "./home.ts";

const HOST = "https://git.example.invalid/";
const FOLDER = "hosted/acme/skills.git";

export class Repository {
  /** Git leads it to the folder. `skills` records no source for a `file:` address. */
  readonly address = `${HOST}acme/skills.git`;
  private readonly home: Home;

  constructor(home: Home) {
    this.home = home;
    home.write(".gitconfig", `[url "${pathToFileURL(join(home.folder, "hosted")).href}/"]\ninsteadOf = ${HOST}\n`);
  }

  /** Writes these skills, each with this body, and commits them. */
  async commit(names: string[], body: string): Promise<void> {
    for (const name of names) this.home.skill(`${FOLDER}/skills/${name}`, name, "", body);
    const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
    for (const args of [
      ["init", "--quiet"],
      ["add", "--all"],
      ["commit", "--quiet", "--message=Change"],
    ]) {
      await this.home.succeed("git", ["-C", FOLDER, ...author, ...args]);
    }
  }
}
