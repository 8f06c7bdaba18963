// Takes pictures of the hovers, the lenses and the panel, in a dark and a light theme, into build/.
// `dark-kernel.png` is the one in the documentation.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { addSamples } from "./samples";
import { fromEnvironment, Workbench } from "./workbench";

const THEMES = { dark: "Dark Modern", light: "Light Modern" };
const [WIDTH, HEIGHT] = [1280, 984];
const BELOW_TITLE_BAR = { x: 0, y: 35, width: WIDTH, height: HEIGHT - 35 };

/** Each leaves the editor as it is to be pictured. */
const SCENES: Record<string, (editor: Workbench) => Promise<unknown>> = {
  async kernel(editor) {
    await editor.openFile("kernels.cu");
    await editor.lens(/spilled/).waitFor();
    await editor.hover(25, 6, "Block size");
    await editor.panel().locator(".lane-map").waitFor();
  },
  access: (editor) => editor.hover(8, 20, "different words"),
  async overview(editor) {
    await editor.goTo(1, 1);
    await editor.panel().locator(".kernel").first().waitFor();
  },
  async pipeline(editor) {
    await editor.openFile("source/ring_axpy.cu");
    await editor.goTo(44, 9);
    await editor.lens(/latency/).waitFor();
    await editor.panel().locator(".pipeline").waitFor();
  },
  async cute(editor) {
    await editor.openFile("source/sgemm_2.cu");
    await editor.goTo(201, 6);
    await editor.line(/4\spasses/).waitFor();
    await editor.panel().locator("h1", { hasText: "gemm_device" }).waitFor();
  },
  "cute-hover": (editor) => editor.hover(52, 3, "Block size"),
};

async function chooseTheme(editor: Workbench, theme: string, title: string): Promise<void> {
  const choice = editor.page.locator(".quick-input-list .monaco-list-row", { hasText: title });
  await editor.until(choice, async () => {
    await editor.page.keyboard.press("Escape");
    await editor.page.keyboard.press("Control+K");
    await editor.page.keyboard.press("Control+T");
  });
  await choice.first().click();
  await editor.panel().locator(`body.vscode-${theme}`).waitFor();
}

async function main(): Promise<void> {
  const workspace = fromEnvironment("WORKSPACE");
  addSamples(workspace);
  writeFileSync(join(workspace, "gpulint.toml"), 'targets = ["h100"]\n');
  const editor = new Workbench();
  try {
    await editor.open({
      file: "kernels.cu",
      trusted: true,
      view: { width: WIDTH, height: HEIGHT, scale: 1.25 },
      settings: {
        "workbench.colorTheme": THEMES.dark,
        "workbench.activityBar.location": "hidden",
        "editor.fontSize": 12,
        "editor.scrollBeyondLastLine": false,
        "editor.hover.above": false,
        "editor.lightbulb.enabled": "off",
        "editor.glyphMargin": false,
        "editor.folding": false,
        "breadcrumbs.enabled": false,
      },
    });
    await editor.lens(/occupancy/).waitFor();
    await editor.command("View: Toggle Primary Side Bar Visibility");
    await editor.command("gpulint: Show Kernel Panel");
    for (const [theme, title] of Object.entries(THEMES)) {
      await chooseTheme(editor, theme, title);
      for (const [name, scene] of Object.entries(SCENES)) {
        await scene(editor);
        await editor.page.screenshot({ path: `build/${theme}-${name}.png`, clip: BELOW_TITLE_BAR });
      }
    }
  } finally {
    await editor.page.screenshot({ path: "build/last.png" }).finally(() => editor.close());
  }
}

void main();
