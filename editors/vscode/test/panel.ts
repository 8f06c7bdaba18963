// The kernel panel, on the samples in source/. It starts with the targets h100 and gfx942.

import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import type { Steps } from "./steps";
import type { Workbench } from "./workbench";

/** Lines of helpers.cu. */
const LINES = { stage: 6, pickSignature: 11, unused: 15, gather: 21 };

async function shows(editor: Workbench, kernel: string, target: string): Promise<void> {
  await editor.panel().locator("h1", { hasText: kernel }).waitFor();
  await editor.panel().locator(".launch", { hasText: target }).waitFor();
}

function tab(editor: Workbench, text: string): Locator {
  return editor.panel().locator("nav button", { hasText: text });
}

function occupancy(editor: Workbench): Promise<string> {
  return editor.panel().locator("dl > div", { hasText: "Occupancy" }).innerText();
}

async function edges(element: Locator): Promise<{ left: number; right: number; bottom: number }> {
  const box = await element.first().boundingBox();
  assert.ok(box);
  return { left: box.x, right: box.x + box.width, bottom: box.y + box.height };
}

export const PANEL_STEPS: Steps = {
  async "the panel opens on the target of the lens"(editor) {
    await editor.command("View: Toggle Panel Visibility");
    await editor.openFile("source/helpers.cu");
    await editor.lens(/^gfx942:.*at\smost/).click();
    await shows(editor, "stage", "gfx942");
  },

  async "the target stays with another kernel, whose lane map is in AMD's words"(editor) {
    await editor.goTo(LINES.gather, 1);
    await shows(editor, "gather", "gfx942");
    await editor.goTo(LINES.pickSignature + 1, 12);
    const map = editor.panel().locator(".lane-map");
    await map.locator("figcaption", { hasText: /^Wavefront \d/ }).waitFor();
    const name = await edges(map.locator(".row", { hasText: "cache line" }));
    assert.ok(name.right <= (await edges(map.locator(".slot .cell"))).left);
  },

  async "Enter on a tab keeps the focus there"(editor) {
    await tab(editor, "h100").press("Enter");
    await shows(editor, "gather", "h100");
    assert.equal(await editor.panel().locator(":focus").innerText(), "h100");
  },

  async "12.5% is one figure in the lens, the tile and the chart"(editor) {
    await editor.lens(/^h100:.*\s13%\soccupancy/).waitFor();
    assert.match(await occupancy(editor), /13%\s+8 of 64 warps/);
    assert.match((await editor.panel().locator("text.current").first().textContent()) ?? "", /13%/);
  },

  async "with unknown dynamic shared memory, occupancy is an upper limit"(editor) {
    await editor.goTo(LINES.stage, 1);
    await shows(editor, "stage", "h100");
    assert.match(await occupancy(editor), /at most 100%[^]*shared memory of unknown size/);
    const hover = await editor.hover(LINES.stage - 2, 19, "at most 100%");
    assert.doesNotMatch(await hover.innerText(), /nothing/);
  },

  async "a helper shows its caller, and one that nothing calls the list of kernels"(editor) {
    await editor.goTo(LINES.pickSignature, 1);
    await shows(editor, "gather", "h100");
    await editor.goTo(LINES.unused, 1);
    const first = editor.panel().locator(".kernel").first();
    assert.match(await first.innerText(), /^[\d.]+x\s+gather/);
    await editor.panel().locator(".kernel", { hasText: "gather · gfx942" }).click();
    await shows(editor, "gather", "gfx942");
  },

  async "a reload brings back the panel and its target"(editor) {
    await editor.reload();
    await shows(editor, "gather", "gfx942");
    assert.equal(await editor.page.locator(".editor-group-container.empty").count(), 0);
  },

  async "a pipeline is drawn with its roles, barriers and stages"(editor) {
    await editor.until(editor.statusItem(/h100\s*$/), () => editor.pickTarget("h100"));
    await editor.openFile("source/ring_axpy.cu");
    await editor.goTo(44, 9);
    await shows(editor, "ring_axpy", "h100");
    const picture = editor.panel().locator(".pipeline");
    const roles = await picture.locator(".role").allInnerTexts();
    assert.deepEqual(roles, ["Copy in\nthreads 0-31", "Read\nthreads 32-159"]);
    const full = picture.locator(".ring", {
      hasText: "sm.full[0] · 4 stages of 1 arrival and 8 KB",
    });
    assert.equal(await full.locator(".stage").count(), 4);
    await picture.locator(".ring.backward", { hasText: "sm.empty" }).click();
    await editor.statusItem("Ln 34,").waitFor();
  },

  async "in CuTe, the panel shows the finding's instance, with its figures in view"(editor) {
    await editor.openFile("source/sgemm_2.cu");
    await editor.goTo(201, 6);
    await shows(editor, "gemm_device<…>", "line 396");
    const panel = editor.panel();
    assert.match(await panel.locator(".selected h3").innerText(), /4 passes instead of 1/);
    const { bottom } = await edges(panel.locator(".time"));
    assert.ok(bottom < (editor.page.viewportSize()?.height ?? 0) / 2, `it ends at ${bottom}`);
    await tab(editor, "line 315").click();
    await panel.locator(".selected h3", { hasText: "the ideal" }).waitFor();
  },
};
