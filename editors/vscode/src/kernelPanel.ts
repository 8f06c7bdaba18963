// The extension's side of the kernel panel: it feeds the page in `panel/` with the kernels of the
// document under the cursor, and moves the cursor when the page asks.

import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import type { FromPage, ToPage } from "./panel/messages";
import type { Kernel, Place } from "./protocol";
import { cursorOf, isAnalysed, messageOf, type Server, sourceEditor } from "./server";

const VIEW_TYPE = "gpulint.kernel";
/** The key of the chosen target in the workspace's state. */
const TARGET = "panelTarget";

export class KernelPanel implements vscode.WebviewPanelSerializer, vscode.Disposable {
  private readonly subscriptions: vscode.Disposable;
  private panel: vscode.WebviewPanel | undefined;
  private place: Place | undefined;
  /** Where the cursor last was. A lens gives another place, which holds until the cursor moves. */
  private cursor = "";
  private answer: { uri: string; kernels: Kernel[] } | undefined;

  constructor(
    private readonly server: Server,
    private readonly context: vscode.ExtensionContext,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, this),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.follow(editor)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.followUnlessPlaced()),
      server.onStatus(async ({ uri }) => {
        if (this.place?.textDocument.uri === uri) {
          await this.reload();
        }
      }),
    );
  }

  /** The panel stays, so that VS Code can restore it. */
  dispose(): void {
    this.subscriptions.dispose();
  }

  async show(place: Place): Promise<void> {
    const editor = sourceEditor(place.textDocument.uri);
    this.cursor = JSON.stringify(editor && cursorOf(editor));
    this.place = place;
    if (place.target) {
      await this.context.workspaceState.update(TARGET, place.target);
    }
    const options = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    this.panel ??= this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "GPU Kernel", options));
    this.panel.reveal(undefined, true);
    await this.reload();
  }

  async deserializeWebviewPanel(panel: vscode.WebviewPanel): Promise<void> {
    // A hidden panel is restored only when it is shown, and another may be open by then.
    this.panel?.dispose();
    this.panel = this.adopt(panel);
    await this.followUnlessPlaced();
  }

  private async followUnlessPlaced(): Promise<void> {
    if (!this.place) {
      await this.follow(sourceEditor());
    }
  }

  private async follow(editor: vscode.TextEditor | undefined): Promise<void> {
    if (!this.panel || !editor || !isAnalysed(editor.document)) {
      return;
    }
    const [place, previous] = [cursorOf(editor), this.cursor];
    this.cursor = JSON.stringify(place);
    if (this.cursor !== previous) {
      this.place = place;
      await (this.answer?.uri === place.textDocument.uri ? this.post() : this.reload());
    }
  }

  private async reload(): Promise<void> {
    const uri = this.place?.textDocument.uri;
    if (!uri || !this.panel?.visible) {
      return;
    }
    try {
      const kernels = await this.server.kernels(uri);
      if (uri === this.place?.textDocument.uri) {
        this.answer = { uri, kernels };
        await this.post();
      }
    } catch (error) {
      // Usually the text has changed meanwhile, and the next status brings us back here.
      this.server.log.debug(messageOf(error));
    }
  }

  private async post(): Promise<void> {
    if (this.place && this.answer?.uri === this.place.textDocument.uri) {
      const target = this.context.workspaceState.get<string>(TARGET);
      const message: ToPage = { kernels: this.answer.kernels, cursor: this.place, target };
      await this.panel?.webview.postMessage(message);
    }
  }

  private async receive(message: FromPage): Promise<void> {
    switch (message.kind) {
      case "ready":
        return this.reload();
      case "reveal":
        return this.reveal(message.location);
      case "choose":
        await this.context.workspaceState.update(TARGET, message.target);
        return this.post();
    }
  }

  private async reveal({ uri, range }: Location): Promise<void> {
    const { line, character } = range.start;
    this.cursor = "";
    const editor = await vscode.window.showTextDocument(vscode.Uri.parse(uri), {
      viewColumn: sourceEditor()?.viewColumn ?? vscode.ViewColumn.One,
      selection: new vscode.Range(line, character, line, character),
    });
    await this.follow(editor);
  }

  private adopt(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    const [{ webview }, root] = [panel, this.context.extensionUri];
    const url = (path: string): string =>
      webview.asWebviewUri(vscode.Uri.joinPath(root, path)).toString();
    const source = webview.cspSource;
    const policy = `default-src 'none'; style-src ${source}; script-src ${source}`;
    webview.options = { enableScripts: true, localResourceRoots: [root] };
    webview.html = `<!doctype html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <link rel="stylesheet" href="${url("media/panel.css")}">
          <link rel="stylesheet" href="${url("media/drawings.css")}">
        </head>
        <body><script src="${url("out/panel.js")}"></script></body>
      </html>`;
    webview.onDidReceiveMessage((message: FromPage) => this.receive(message));
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }
}
