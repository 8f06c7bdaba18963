// The text editor, the status bar and the picker, on kernels.cu. It starts untrusted, and ends with
// the targets h100 and gfx942.

import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Steps } from "./steps";
import { fromEnvironment } from "./workbench";

const KERNEL_NAME = [3, 19] as const;
const COLUMN_READ = [8, 20] as const;

export const SOURCE_STEPS: Steps = {
  async "a bank conflict is underlined, with its cost in the text"(editor) {
    await editor.page.locator(".squiggly-warning").first().waitFor();
    await editor.line(/32\spasses,\sideal\s1/).waitFor();
    const hover = await editor.hover(...COLUMN_READ, "32 different words");
    assert.match(await hover.innerText(), /32-way bank conflict[^]*bank-conflict/);
  },

  async "a kernel's hover and lens lead with its time and bound"(editor) {
    const hover = await editor.hover(...KERNEL_NAME, "Block size");
    assert.match(await hover.innerText(), /100% \(64 of 64 warps\)/);
    assert.match(await hover.innerText(), /^\s*transpose\s·\s~\d+\sµs\s·\sbound by shared memory/);
    await editor.lens(/^~\d+\sµs\s·\sbound\sby\sshared\smemory\s·\s100%\soccupancy/).waitFor();
  },

  async "the lens opens the panel, with loads, gains, charts and a lane map"(editor) {
    await editor.page.keyboard.press("Escape");
    await editor.page.locator(".codelens-decoration a").first().click();
    const panel = editor.panel();
    await panel.locator("h1", { hasText: "transpose" }).waitFor();
    assert.equal(await panel.locator(".load .bar").count(), 7);
    assert.match(await panel.locator(".load.busiest").innerText(), /L1 and shared\s+\d+%/);
    assert.match(await panel.locator(".finding").first().innerText(), /^[\d.]+x\s[^]*32-way/);
    assert.equal(await panel.locator(".chart").count(), 3);
    assert.equal(await panel.locator(".lane-map .wire.wasteful").count(), 32);
    await editor.command("View: Close Editors in Other Groups");
  },

  async "the quick fix pads the tile, and the lens shows the gain until the save"(editor) {
    const fix = editor.page.locator(".action-widget .monaco-list-row", { hasText: "tile" });
    await editor.until(fix, async () => {
      await editor.goTo(...COLUMN_READ);
      await editor.page.keyboard.press("Control+.");
    });
    await editor.page.keyboard.press("Enter");
    await editor.line(/tile\[32\]\[(33|32\s\+\s1)\]/).waitFor();
    await editor.line(/32\spasses/).waitFor({ state: "detached" });
    // No spill takes its place, although a compiler is at hand.
    await editor.page.locator(".squiggly-warning").first().waitFor({ state: "detached" });
    await editor.lens(/x\sfaster\sthan\ssaved/).waitFor();
    await editor.command("File: Save All Files");
    await editor.lens(/than\ssaved/).waitFor({ state: "detached" });
  },

  async "the spill arrives once the workspace is trusted"(editor) {
    assert.match((await editor.statusItem("sm_80").getAttribute("aria-label")) ?? "", /0 compiled/);
    await editor.statusItem("Restricted Mode").click();
    await editor.page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await editor.statusItem("Restricted Mode").waitFor({ state: "hidden" });
    await editor.page.locator(".modal-editor-header .codicon-close").click();
    await editor.command("Problems: Focus on Problems View");
    await editor.page
      .locator(".markers-panel .monaco-list-row", { hasText: "register-spill" })
      .first()
      .waitFor();
  },

  async "PTX and SASS open beside the source"(editor) {
    await editor.goTo(...COLUMN_READ);
    await editor.command("gpulint: Show PTX and SASS");
    await editor.line(/ld\.shared/).waitFor();
  },

  async "a failed compile shows in the status bar, which leads to the Doctor"(editor) {
    await editor.command("View: Close Editors in Other Groups");
    await editor.goTo(2, 1);
    await editor.page.keyboard.insertText("int broken = undeclared;");
    await editor.statusItem("Compile failed").click();
    await editor.line(/"undeclared"\sis\sundefined/).waitFor();
    await editor.page.locator(".tab", { hasText: "doctor.txt" }).click({ button: "middle" });
    await editor.command("File: Revert File");
    await editor.statusItem("sm_80").waitFor();
    await editor.statusItem("Compile failed").waitFor({ state: "hidden" });
  },

  async "the picker writes nothing where nothing was chosen"(editor) {
    const folder = join(fromEnvironment("WORKSPACE"), ".vscode");
    rmSync(folder, { recursive: true });
    await editor.pickTarget("");
    const title = await editor.typeTarget("no such GPU");
    await title.filter({ hasText: "none is called" }).waitFor();
    await editor.page.keyboard.press("Escape");
    assert.ok(!existsSync(folder));
  },

  async "typing h100 and Enter in the picker chooses it"(editor) {
    await editor.until(editor.statusItem("h100"), () => editor.pickTarget("h100"));
    const file = join(fromEnvironment("WORKSPACE"), ".vscode/settings.json");
    assert.deepEqual(JSON.parse(readFileSync(file, "utf8")), { "gpulint.targets": ["h100"] });
  },

  async "a tick in the picker adds a target, which outlasts a restart"(editor) {
    await editor.goTo(...KERNEL_NAME);
    const choice = editor.page.locator(".quick-input-list .monaco-list-row", { hasText: "gfx942" });
    await editor.until(choice, async () => {
      await editor.statusItem("h100").click();
      await editor.page.locator(".quick-input-box input").fill("gfx942");
    });
    await choice.first().click();
    await editor.page.keyboard.press("Enter");
    await editor.statusItem("h100, gfx942").waitFor();
    await editor.command("gpulint: Restart Server");
    await editor.hover(...KERNEL_NAME, "of 32 wavefronts");
  },
};
