// Skills that are easy to serve wrongly.

import { Home } from "./home.ts";

/** How many of the many skills the extension serves. They take more than one page. */
export const FIT_SKILLS = 116;

/** Few enough skills for each to be a prompt and a resource, and no namesakes, which the suite warns of. */
export async function homeWithFewSkills(): Promise<Home> {
  const home = new Home();
  home.skill(
    "skills/atlas",
    "atlas",
    "license: MIT\nmetadata:\n  version: '1.10'\n",
    "See [more](references/more.md).",
  );
  home.write("skills/atlas/references/more.md", "# More\n");
  home.write("skills/atlas/references/deep/é #1 100%.txt", "\ufeffone\r\ntwo\r\n");
  home.write("skills/atlas/assets/latin.txt", Uint8Array.of(0x63, 0x61, 0x66, 0xe9));
  home.write("skills/atlas/assets/empty", "");
  home.write("skills/crlf/SKILL.md", "---\r\nname: crlf\r\ndescription: >\r\n  Two\r\n  lines.\r\n---\r\nSteps.\r\n");
  home.write("skills/marked/SKILL.md", "\ufeff---\nname: marked\ndescription: Has a byte order mark.\n---\nSteps.\n");
  home.skill("skills/typed", "typed", "x: [1.10, 010, 0x1F, 1e3, 1_000, yes, True, ~, 2026-01-02]\nw: {z: 1}\n");
  home.skill("skills/bad-name", "Bad Name");
  home.skill("skills/bad-yaml", "bad-yaml", "note: this: breaks\n");
  home.skill("skills/bad-alias", "bad-alias", "a: &a b\nc: *a\n");
  home.skill("skills/bad-metadata", "bad-metadata", "metadata:\n  version: 1\n");
  await home.skilltree("import", "skills");
  return home;
}

export async function homeWithManySkills(): Promise<Home> {
  const home = await homeWithFewSkills();
  home.skill("skills/one/namesake", "namesake", "", "The first.");
  home.skill("skills/two/namesake", "namesake", "", "The second.");
  for (let number = 0; number < 110; number++) {
    home.skill(`skills/filler-${number}`, `filler-${number}`);
  }
  await home.skilltree("import", "skills");
  return home;
}
