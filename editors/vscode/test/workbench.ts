// Real VS Code for tests: packs the extension, installs it in a fresh code-server, and opens a
// workspace in Chromium.
//
// The environment names the server binary (GPULINT), the workspace (WORKSPACE) and the conda prefix
// that holds code-server (EDITORS). CHROMIUM can name the browser, which is otherwise found on PATH.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import {
  type Browser,
  chromium,
  type FrameLocator,
  type Locator,
  type Page,
} from "playwright-core";

/** Only a failing test waits this long. */
const PATIENCE = 120_000;
/** How long a gesture gets to show its effect before it is made again. */
const ATTEMPT = 8_000;

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.reduceMotion": "on",
  "telemetry.telemetryLevel": "off",
  "chat.disableAIFeatures": true,
  "extensions.autoUpdate": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "security.workspace.trust.startupPrompt": "never",
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "files.autoSave": "off",
  "git.enabled": false,
};

export interface Options {
  file: string;
  trusted: boolean;
  settings?: Record<string, unknown>;
  view?: { width: number; height: number; scale: number };
}

export function fromEnvironment(name: string): string {
  const value = process.env[name];
  if (!value) {
    throw new Error(`$${name} is not set: run this through \`cargo test vs_code\``);
  }
  return resolve(value);
}

export class Workbench {
  private readonly home = mkdtempSync(join(tmpdir(), "gpulint-vscode-"));
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;
  page!: Page;

  async open({ file, trusted, settings, view }: Options): Promise<void> {
    const origin = await this.startServer(trusted, { ...QUIET_SETTINGS, ...settings });
    this.browser = await chromium.launch({
      executablePath: findChromium(),
      args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
    });
    const { scale, ...viewport } = view ?? { width: 1400, height: 900, scale: 1 };
    this.page = await this.browser.newPage({ viewport, deviceScaleFactor: scale });
    this.page.setDefaultTimeout(PATIENCE);
    await this.page.route(
      ({ hostname }) => hostname !== origin.hostname,
      (route) => route.abort(),
    );

    const workspace = fromEnvironment("WORKSPACE");
    const payload = JSON.stringify([
      ["openFile", `vscode-remote://${origin.host}${join(workspace, file)}`],
    ]);
    origin.search = new URLSearchParams({ folder: workspace, payload }).toString();
    await this.page.goto(origin.href);
    await this.page.locator(".view-line").first().waitFor();
  }

  async reload(): Promise<void> {
    // An address that names a file to open keeps VS Code from restoring its editors.
    const address = new URL(this.page.url());
    address.searchParams.delete("payload");
    await this.page.evaluate((href) => {
      history.replaceState(null, "", href);
    }, address.href);
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
  }

  async close(): Promise<void> {
    await this.browser?.close();
    // The extension host would wait hours for the browser to return, so its whole group goes.
    if (this.server?.pid !== undefined && this.server.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }

  /** Makes a gesture until it shows `result`: a busy editor can drop keys or dismiss a pop-up. */
  async until(result: Locator, gesture: () => Promise<void>): Promise<Locator> {
    const deadline = Date.now() + PATIENCE;
    for (;;) {
      try {
        await gesture();
        await result.first().waitFor({ timeout: ATTEMPT });
        return result.first();
      } catch (error) {
        if (Date.now() > deadline) {
          throw error;
        }
      }
    }
  }

  /** Runs a command by its title in the palette. */
  async command(title: string): Promise<void> {
    const row = this.page.locator(".quick-input-list .monaco-list-row.focused:visible", {
      hasText: title,
    });
    await this.until(row, () => this.quickInput(`>${title}`));
    await this.page.keyboard.press("Enter");
  }

  /** Opens a file of the workspace in place of the source. */
  async openFile(name: string): Promise<void> {
    const row = this.page.locator(".quick-input-list .monaco-list-row.focused:visible", {
      hasText: basename(name),
    });
    await this.until(row, async () => {
      await this.page.keyboard.press("Escape");
      await this.focusSource();
      await this.quickInput(join(fromEnvironment("WORKSPACE"), name));
    });
    await this.page.keyboard.press("Enter");
    await this.sourceTab()
      .filter({ hasText: basename(name) })
      .waitFor();
  }

  /** Opens the target picker, types `text`, presses Enter, and waits until the picker has gone. */
  async pickTarget(text: string): Promise<void> {
    await (await this.typeTarget(text)).waitFor({ state: "hidden" });
  }

  /** The same without the wait. Returns the picker's title. */
  async typeTarget(text: string): Promise<Locator> {
    const title = this.page.locator(".quick-input-title", { hasText: "Target GPUs" });
    await this.until(title, () => this.command("gpulint: Select Target GPUs"));
    await this.page.keyboard.type(text);
    await this.page.keyboard.press("Enter");
    return title;
  }

  /** Puts the cursor in the source, at a line and column from 1. */
  async goTo(line: number, column: number): Promise<void> {
    await this.until(this.statusItem(`Ln ${line}, Col ${column}`), async () => {
      await this.page.keyboard.press("Escape");
      await this.focusSource();
      await this.quickInput(`:${line}:${column}`);
      const row = this.page.locator(".quick-input-list .monaco-list-row", {
        hasText: `line ${line}`,
      });
      await row.waitFor({ timeout: ATTEMPT });
      await this.page.keyboard.press("Enter");
    });
  }

  /** Opens the hover at a place, and waits until it holds `text`. */
  hover(line: number, column: number, text: string): Promise<Locator> {
    return this.until(this.page.locator(".monaco-hover:visible", { hasText: text }), async () => {
      await this.goTo(line, column);
      await this.page.keyboard.press("Control+K");
      await this.page.keyboard.press("Control+I");
    });
  }

  /** A line of any open editor. The editor draws spaces as no-break spaces, which `\s` matches. */
  line(pattern: RegExp): Locator {
    return this.page.locator(".view-line", { hasText: pattern }).first();
  }

  lens(pattern: RegExp): Locator {
    return this.page.locator(".codelens-decoration a", { hasText: pattern }).first();
  }

  statusItem(text: string | RegExp): Locator {
    return this.page.locator(".statusbar-item:visible", { hasText: text }).first();
  }

  panel(): FrameLocator {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  private async focusSource(): Promise<void> {
    await this.sourceTab().click({ timeout: ATTEMPT });
    // The tab's tooltip would take the place of the editor's hover.
    await this.page.mouse.move(0, 0);
  }

  private sourceTab(): Locator {
    return this.page.locator(".editor-group-container .tab.active").first();
  }

  private async quickInput(text: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(text, { timeout: ATTEMPT });
  }

  private async startServer(trusted: boolean, settings: object): Promise<URL> {
    const [editors, vsix] = [fromEnvironment("EDITORS"), join(this.home, "gpulint.vsix")];
    execFileSync("npm", ["run", "--silent", "package", "--", fromEnvironment("GPULINT"), vsix]);
    mkdirSync(join(this.home, "User"));
    writeFileSync(join(this.home, "User/settings.json"), JSON.stringify(settings));

    const node = join(editors, "bin/node");
    const entry = join(editors, "share/code-server/out/node/entry.js");
    const common = [
      entry,
      "--user-data-dir",
      this.home,
      "--extensions-dir",
      join(this.home, "extensions"),
    ];
    const env = {
      ...process.env,
      XDG_CONFIG_HOME: this.home,
      XDG_DATA_HOME: this.home,
      EXTENSIONS_GALLERY: "{}",
    };
    execFileSync(node, [...common, "--install-extension", vsix], { env });

    const flags = [
      "--bind-addr=127.0.0.1:0",
      "--auth=none",
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-proxy",
    ];
    const trust = trusted ? ["--disable-workspace-trust"] : [];
    const server = spawn(node, [...common, ...flags, ...trust], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.server = server;
    return new Promise((found, failed) => {
      createInterface(server.stdout).on("line", (line) => {
        const address = /listening on (http:\S+)/.exec(line)?.[1];
        if (address) {
          found(new URL(address));
        }
      });
      server.on("exit", (status) => {
        failed(new Error(`code-server ended with status ${String(status)}`));
      });
    });
  }
}

function findChromium(): string {
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"));
  const path = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!path) {
    throw new Error("chromium is not on PATH: run scripts/install-tools, or set $CHROMIUM");
  }
  return path;
}
