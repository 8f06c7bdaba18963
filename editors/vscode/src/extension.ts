// Wires the server to the status bar, the kernel panel and the assembly view.

import * as vscode from "vscode";
import { AssemblyView } from "./assembly";
import { KernelPanel } from "./kernelPanel";
import type { Place } from "./protocol";
import { cursorOf, Server, sourceEditor } from "./server";
import { StatusBar } from "./statusBar";
import { pickTargets } from "./targetPicker";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = new Server(context);
  const panel = new KernelPanel(server, context);
  const assembly = new AssemblyView(server);
  running = server;

  context.subscriptions.push(
    panel,
    assembly,
    new StatusBar(server),
    placeCommand("gpulint.showKernel", (place) => panel.show(place)),
    placeCommand("gpulint.showAssembly", (place) => assembly.show(place)),
    placeCommand("gpulint.doctor", async (place) => {
      const progress = { location: vscode.ProgressLocation.Window, title: "gpulint: trying tools" };
      await vscode.window.withProgress(progress, () => server.doctor(place));
    }),
    vscode.commands.registerCommand("gpulint.pickTargets", () => pickTargets(server)),
    vscode.commands.registerCommand("gpulint.restart", () => server.restart()),
    vscode.commands.registerCommand("gpulint.showLog", () => {
      server.log.show();
    }),
    // The server is told once, when it starts, whether it may run a compiler.
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("gpulint.serverPath")) {
        await server.restart();
      } else if (change.affectsConfiguration("gpulint")) {
        await server.reloadSettings();
      }
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** A command that acts on the place that a code lens gives it, or else on the cursor. */
function placeCommand(name: string, run: (place: Place) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(name, async (argument?: Place | vscode.Uri) => {
    const editor = sourceEditor();
    if (argument && "textDocument" in argument) {
      const uri = vscode.Uri.parse(argument.textDocument.uri).toString();
      await run({ ...argument, textDocument: { uri } });
    } else if (editor) {
      await run(cursorOf(editor));
    } else {
      void vscode.window.showInformationMessage("Open a file with GPU code first.");
    }
  });
}
