// The status bar: the targets of the active file, what was left out of its analysis, and whether
// its compile failed.

import * as vscode from "vscode";
import type { Obstacle, Status } from "./protocol";
import type { Server } from "./server";

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "status",
    vscode.StatusBarAlignment.Right,
    100,
  );
  private readonly failure = vscode.window.createStatusBarItem(
    "failure",
    vscode.StatusBarAlignment.Right,
    99,
  );
  private readonly statuses = new Map<string, Status>();
  private readonly subscriptions: vscode.Disposable;
  private running = true;

  constructor(server: Server) {
    this.item.name = "gpulint";
    this.failure.name = "gpulint compile";
    this.failure.text = "$(warning) Compile failed";
    this.failure.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    this.failure.command = "gpulint.doctor";
    this.subscriptions = vscode.Disposable.from(
      this.item,
      this.failure,
      server.onStatus((status) => {
        this.statuses.set(status.uri, status);
        this.update();
      }),
      server.onRunning((running) => {
        this.running = running;
        this.update();
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.statuses.delete(uri.toString())),
      vscode.window.onDidChangeActiveTextEditor(() => {
        this.update();
      }),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private update(): void {
    const document = vscode.window.activeTextEditor?.document;
    const status = document && this.statuses.get(document.uri.toString());
    this.presentFailure(this.running ? status?.obstacle : undefined);
    if (document?.languageId !== "cuda-cpp" && !status?.kernels) {
      this.item.hide();
    } else if (!this.running) {
      this.present(
        "$(error) gpulint",
        ["The server is not running. Click to start it."],
        "gpulint.restart",
      );
    } else if (status) {
      const icon = status.complete ? "$(chip)" : "$(warning)";
      const reason = status.obstacle?.failed === false ? [status.obstacle.cause] : [];
      const notes = [...status.notes, ...reason, "Click to choose the target GPUs."];
      this.present(
        `${icon} ${status.targets.join(", ") || "gpulint"}`,
        notes,
        "gpulint.pickTargets",
      );
    } else {
      this.present("$(loading~spin) gpulint", ["Analysing."], "gpulint.showLog");
    }
  }

  private presentFailure(obstacle: Obstacle | null | undefined): void {
    if (obstacle?.failed) {
      this.failure.tooltip = [obstacle.cause, obstacle.remedy, "Click for details."].join("\n");
      this.failure.show();
    } else {
      this.failure.hide();
    }
  }

  private present(text: string, notes: string[], command: string): void {
    this.item.text = text;
    this.item.tooltip = notes.join("\n");
    this.item.command = command;
    this.item.show();
  }
}
