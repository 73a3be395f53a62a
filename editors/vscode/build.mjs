// Bundles the extension, with the manual that hovers link to and the licences.

import { cpSync, rmSync } from "node:fs";

import { buildSync } from "esbuild";

rmSync("dist", { recursive: true, force: true });
buildSync({
  entryPoints: ["src/extension.ts"],
  outdir: "dist",
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});
for (const name of ["docs", "LICENSE-APACHE", "LICENSE-MIT"]) {
  cpSync(`../../${name}`, `dist/${name}`, { recursive: true });
}
cpSync("node_modules/vscode-languageclient/License.txt", "dist/LICENSE-vscode-languageclient");
