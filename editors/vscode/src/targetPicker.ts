// The quick pick that sets `gpulint.targets`.

import * as vscode from "vscode";
import type { Server } from "./server";

type Item = vscode.QuickPickItem;

export async function pickTargets(server: Server): Promise<void> {
  const current = vscode.workspace.getConfiguration("gpulint").get<string[]>("targets", []);
  const known = await server.targets();
  // A name that was typed into the settings, such as `sm_90a`, must survive the picker.
  const typed = current.filter((name) => !known.some((target) => target.name === name));
  const isCurrent = ({ label }: Item): boolean => current.includes(label);
  const items = [...typed.map((name) => ({ name, description: "" })), ...known]
    .map(({ name, description }) => ({ label: name, description }))
    .sort((a, b) => Number(isCurrent(b)) - Number(isCurrent(a)));

  const picker = vscode.window.createQuickPick();
  picker.title = "Target GPUs";
  picker.placeholder = "Type a GPU and press Enter, tick several, or none to follow the project";
  picker.canSelectMany = true;
  picker.matchOnDescription = true;
  picker.items = items;
  picker.selectedItems = items.filter(isCurrent);
  picker.onDidAccept(async () => {
    const ticked = picker.selectedItems.map(({ label }) => label);
    const text = picker.value.trim().toLowerCase();
    // Ticks say what is wanted. Without new ones, the text does.
    const names = text && isSame(ticked, current) ? named(text, items) : ticked;
    if (!names) {
      picker.title = `Target GPUs: none is called "${text}"`;
      return;
    }
    picker.hide();
    if (!isSame(names, current)) {
      await store(names);
    }
  });
  picker.onDidHide(() => {
    picker.dispose();
  });
  picker.show();
}

/** The target with that name, or else the first whose name or description holds the text. */
function named(text: string, items: Item[]): string[] | undefined {
  const architecture = /^(sm_\d+)[af]$/.exec(text)?.[1];
  if (items.some(({ label }) => label === text || label === architecture)) {
    return [text];
  }
  const match =
    items.find(({ label }) => label.includes(text)) ??
    items.find(({ description }) => description?.toLowerCase().includes(text));
  return match && [match.label];
}

function isSame(some: string[], others: string[]): boolean {
  return some.length === others.length && some.every((name) => others.includes(name));
}

/** In the workspace if there is one. There, an empty list stays only to override the user's. */
async function store(names: string[]): Promise<void> {
  const settings = vscode.workspace.getConfiguration("gpulint");
  const isGlobal = !vscode.workspace.workspaceFolders;
  const inherited = isGlobal ? [] : (settings.inspect<string[]>("targets")?.globalValue ?? []);
  const isNeeded = names.length > 0 || inherited.length > 0;
  await settings.update("targets", isNeeded ? names : undefined, isGlobal);
}
