// The connection to `gpulint server`: finding the binary, starting it, and our own requests.

import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";
import { withSpacedTables } from "./hover";
import type { Assembly, Kernel, Place, Status, Target } from "./protocol";

/** Headers and kernels in Python have no language of their own; the server ignores the rest. */
const LANGUAGES = ["cuda-cpp", "cpp", "c", "python"];

const SELECTOR = ["file", "untitled"].flatMap((scheme) =>
  LANGUAGES.map((language) => ({ scheme, language })),
);

/** The server's commands, which code lenses name, and our richer ones that replace them. */
const REPLACED_COMMANDS: Partial<Record<string, string>> = {
  "gpulint.server.showKernel": "gpulint.showKernel",
  "gpulint.server.showAssembly": "gpulint.showAssembly",
};

export function isAnalysed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SELECTOR, document) > 0;
}

/** The active editor if it shows source, or else any that does. `uri` narrows the choice. */
export function sourceEditor(uri?: string): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [...(activeTextEditor ? [activeTextEditor] : []), ...visibleTextEditors].find(
    ({ document }) => isAnalysed(document) && (!uri || document.uri.toString() === uri),
  );
}

export function cursorOf(editor: vscode.TextEditor): Place {
  const { line, character } = editor.selection.active;
  return { textDocument: { uri: editor.document.uri.toString() }, position: { line, character } };
}

export class Server {
  readonly log = vscode.window.createOutputChannel("gpulint", { log: true });
  private readonly statusChanged = new vscode.EventEmitter<Status>();
  readonly onStatus = this.statusChanged.event;
  private readonly runningChanged = new vscode.EventEmitter<boolean>();
  readonly onRunning = this.runningChanged.event;
  private client: LanguageClient | undefined;
  /** Starts and stops wait for each other, so that two restarts never leave two servers. */
  private transition = Promise.resolve();

  constructor(private readonly context: vscode.ExtensionContext) {}

  restart(): Promise<void> {
    this.transition = this.stop().then(() => this.start());
    return this.transition;
  }

  stop(): Promise<void> {
    this.transition = this.transition.then(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose().catch((error: unknown) => {
        this.log.warn(`The server did not stop cleanly: ${String(error)}`);
      });
    });
    return this.transition;
  }

  /** Makes the server ask for the settings again. */
  async reloadSettings(): Promise<void> {
    await this.transition;
    if (this.client?.isRunning()) {
      await this.client.sendNotification("workspace/didChangeConfiguration", { settings: null });
    }
  }

  kernels(uri: string): Promise<Kernel[]> {
    return this.request("gpulint/kernels", { uri });
  }

  assembly(place: Place): Promise<Assembly> {
    return this.request("gpulint/assembly", place);
  }

  /** The server opens its answer in an editor. */
  async doctor(place: Place): Promise<void> {
    const command = { command: "gpulint.server.doctor", arguments: [place] };
    await this.request("workspace/executeCommand", command);
  }

  targets(): Promise<Target[]> {
    return this.request("gpulint/targets");
  }

  private async request<T>(method: string, parameters?: object): Promise<T> {
    await this.transition;
    if (!this.client?.isRunning()) {
      throw new Error("The gpulint server is not running.");
    }
    // An `undefined` among the arguments would be sent as `[null]`.
    return parameters
      ? this.client.sendRequest<T>(method, parameters)
      : this.client.sendRequest<T>(method);
  }

  private async start(): Promise<void> {
    try {
      this.client = this.createClient(this.findBinary());
      await this.client.start();
    } catch (error) {
      this.runningChanged.fire(false);
      void vscode.window.showErrorMessage(`gpulint could not start: ${messageOf(error)}`);
    }
  }

  private createClient(command: string): LanguageClient {
    const client = new LanguageClient(
      "gpulint",
      { command, args: ["server"] },
      {
        documentSelector: SELECTOR,
        outputChannel: this.log,
        initializationOptions: () => ({
          ...vscode.workspace.getConfiguration().get<object>("gpulint"),
          trusted: vscode.workspace.isTrusted,
          statusNotifications: true,
        }),
        middleware: {
          provideHover: async (document, position, token, next) => {
            const hover = await next(document, position, token);
            return hover && withSpacedTables(hover);
          },
          executeCommand: (name, parameters: unknown[], next): unknown => {
            const ours = REPLACED_COMMANDS[name];
            return ours
              ? vscode.commands.executeCommand(ours, ...parameters)
              : next(name, parameters);
          },
        },
      },
    );
    client.onNotification("gpulint/status", (status: Status) => {
      this.statusChanged.fire({ ...status, uri: vscode.Uri.parse(status.uri).toString() });
    });
    client.onDidChangeState(({ newState }) => {
      this.runningChanged.fire(newState !== State.Stopped && newState !== State.StartFailed);
    });
    return client;
  }

  /** A relative path would be looked up in the workspace, which must not choose a program. */
  private findBinary(): string {
    const chosen = vscode.workspace.getConfiguration("gpulint").get<string>("serverPath", "");
    if (chosen && !isAbsolute(chosen)) {
      throw new Error(`gpulint.serverPath must be an absolute path, but is "${chosen}".`);
    }
    const name = process.platform === "win32" ? "gpulint.exe" : "gpulint";
    const path = chosen || this.context.asAbsolutePath(`server/${name}`);
    if (!existsSync(path)) {
      throw new Error(`${path} does not exist. Check the setting gpulint.serverPath.`);
    }
    return path;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
