// The extension's side of the kernel panel: it feeds the page in `panel/` with the kernels of the
// document under the cursor, and moves the cursor when the page asks.

import * as vscode from "vscode";
import type { FromPage, ToPage } from "./panel/messages";
import type { Kernel, Place } from "./protocol";
import { cursorOf, isAnalysed, messageOf, type Server } from "./server";

export class KernelPanel implements vscode.Disposable {
  private readonly subscriptions: vscode.Disposable;
  private panel: vscode.WebviewPanel | undefined;
  private place: Place | undefined;
  private kernels: Kernel[] = [];

  constructor(
    private readonly server: Server,
    private readonly extensionUri: vscode.Uri,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.follow(editor)),
      server.onStatus(async ({ uri }) => {
        if (this.place?.textDocument.uri === uri) {
          await this.reload();
        }
      }),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.panel?.dispose();
  }

  async show(place: Place): Promise<void> {
    this.place = place;
    this.panel ??= this.create();
    this.panel.reveal(undefined, true);
    await this.reload();
  }

  private async follow(editor: vscode.TextEditor | undefined): Promise<void> {
    if (this.panel && editor && isAnalysed(editor.document)) {
      const previous = this.place?.textDocument.uri;
      this.place = cursorOf(editor);
      await (previous === this.place.textDocument.uri ? this.post() : this.reload());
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
        this.kernels = kernels;
        await this.post();
      }
    } catch (error) {
      // Usually the text has changed meanwhile, and the next status brings us back here.
      this.server.log.debug(messageOf(error));
    }
  }

  private async post(): Promise<void> {
    if (this.place) {
      const message: ToPage = { kernels: this.kernels, cursor: this.place };
      await this.panel?.webview.postMessage(message);
    }
  }

  private async receive(message: FromPage): Promise<void> {
    if (message.kind === "ready") {
      await this.reload();
      return;
    }
    const uri = vscode.Uri.parse(message.location.uri);
    const { line, character } = message.location.range.start;
    const source = vscode.window.visibleTextEditors.find(({ document }) => isAnalysed(document));
    await vscode.window.showTextDocument(uri, {
      viewColumn: source?.viewColumn ?? vscode.ViewColumn.One,
      selection: new vscode.Range(line, character, line, character),
    });
  }

  private create(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "gpulint.kernel",
      "GPU Kernel",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [this.extensionUri] },
    );
    const { webview } = panel;
    const url = (path: string): string =>
      webview.asWebviewUri(vscode.Uri.joinPath(this.extensionUri, path)).toString();
    const source = webview.cspSource;
    const policy = `default-src 'none'; style-src ${source}; script-src ${source}`;
    webview.html = `<!doctype html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <link rel="stylesheet" href="${url("media/panel.css")}">
        </head>
        <body><script src="${url("out/panel.js")}"></script></body>
      </html>`;
    webview.onDidReceiveMessage((message: FromPage) => this.receive(message));
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }
}
