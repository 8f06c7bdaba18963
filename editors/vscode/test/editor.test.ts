// One sitting in VS Code, since a start takes longer than most of its steps.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PANEL_STEPS } from "./panel";
import { addSamples } from "./samples";
import { SOURCE_STEPS } from "./source";
import { fromEnvironment, Workbench } from "./workbench";

void test("VS Code", async (context) => {
  // If a workspace could choose the programs, nothing below would work.
  const folder = join(fromEnvironment("WORKSPACE"), ".vscode");
  const programs = { "gpulint.serverPath": "/missing/gpulint", "gpulint.nvcc": "/missing/nvcc" };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "settings.json"), JSON.stringify(programs));

  addSamples(fromEnvironment("WORKSPACE"));
  const editor = new Workbench();
  context.after(() => editor.close());
  await editor.open({ file: "kernels.cu", trusted: false });
  for (const [name, step] of Object.entries({ ...SOURCE_STEPS, ...PANEL_STEPS })) {
    context.diagnostic(name);
    await step(editor).catch(async (cause: unknown) => {
      await editor.page.screenshot({ path: "build/failure.png" });
      throw new Error(`${name}: failed, see editors/vscode/build/failure.png\n${String(cause)}`, {
        cause,
      });
    });
  }
});
