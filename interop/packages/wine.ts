// Wine, in a scratch home.

import { userInfo } from "node:os";
import { join } from "node:path";
import type { Home } from "../support/home.ts";

/** Rust's standard library needs this function of Windows 10. Wine 8 has it only under an older name. */
const RANDOM = `
__declspec(dllimport) unsigned char __stdcall SystemFunction036(void *buffer, unsigned long length);
__declspec(dllexport) int __stdcall ProcessPrng(void *buffer, unsigned long long length) {
  return SystemFunction036(buffer, (unsigned long)length);
}
`;

/** Gives the Windows user's home folder. `python` has the `ziglang` package. */
export async function prepareWine(home: Home, python: string): Promise<string> {
  const prefix = join(home.folder, "wine");
  const cache = `Z:${home.env.SKILL_TREE_CACHE_DIR}`;
  Object.assign(home.env, { WINEPREFIX: prefix, WINEDEBUG: "-all", LANG: "C.UTF-8", SKILL_TREE_CACHE_DIR: cache });
  await home.succeed("wineboot", ["--init"], { WINEDLLOVERRIDES: "mscoree,mshtml=" });
  home.write("random.c", RANDOM);
  const library = join(prefix, "drive_c/windows/system32/bcryptprimitives.dll");
  const options = ["-target", "x86_64-windows-gnu", "-shared", "-ladvapi32", "-o", library];
  await home.succeed(python, ["-m", "ziglang", "cc", "random.c", ...options]);
  return join(prefix, "drive_c/users", userInfo().username);
}
