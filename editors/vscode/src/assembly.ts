// PTX and SASS in a read-only editor beside the source. It follows the cursor: the instructions
// of its line come first, and are marked in the whole kernel below.

import * as vscode from "vscode";
import type { Assembly, Place } from "./protocol";
import { cursorOf, isAnalysed, messageOf, type Server, sourceEditor } from "./server";

const URI = vscode.Uri.from({ scheme: "gpulint-assembly", path: "PTX and SASS" });

export class AssemblyView implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly marker = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.wordHighlightStrongBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.wordHighlightStrongForeground"),
  });
  private readonly subscriptions: vscode.Disposable;
  private place: Place | undefined;
  private lines: Assembly["lines"] = [];

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      this.marker,
      vscode.workspace.registerTextDocumentContentProvider(URI.scheme, this),
      vscode.window.onDidChangeTextEditorSelection(async ({ textEditor }) => {
        if (this.editor() && isAnalysed(textEditor.document)) {
          await this.follow(cursorOf(textEditor));
        }
      }),
      server.onStatus(async ({ uri }) => {
        // After a reload the view is back, and has no place yet.
        const source = sourceEditor(uri);
        const place = this.place ?? (source && cursorOf(source));
        if (this.editor() && place?.textDocument.uri === uri) {
          await this.follow(place);
        }
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === URI.scheme) {
          this.mark();
        }
      }),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  provideTextDocumentContent(): string {
    return this.lines.map((line) => line.text).join("\n");
  }

  async show(place: Place): Promise<void> {
    await this.follow(place);
    const document = await vscode.workspace.openTextDocument(URI);
    await vscode.languages.setTextDocumentLanguage(document, "gpulint-assembly");
    const viewColumn = this.editor()?.viewColumn ?? vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(document, {
      viewColumn,
      preserveFocus: true,
      preview: false,
    });
    this.mark();
  }

  private editor(): vscode.TextEditor | undefined {
    return vscode.window.visibleTextEditors.find(
      ({ document }) => document.uri.scheme === URI.scheme,
    );
  }

  private async follow(place: Place): Promise<void> {
    this.place = place;
    const lines = await this.server.assembly(place).then(
      (assembly) => assembly.lines,
      (error: unknown) => [{ text: `// ${messageOf(error)}`, marked: false }],
    );
    if (this.place === place) {
      this.lines = lines;
      this.changed.fire(URI);
      this.mark();
    }
  }

  private mark(): void {
    const ranges = this.lines.flatMap(({ marked }, line) =>
      marked ? [new vscode.Range(line, 0, line, 0)] : [],
    );
    this.editor()?.setDecorations(this.marker, ranges);
  }
}
