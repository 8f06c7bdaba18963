// The page's way to the extension.

import type { Location } from "vscode-languageclient";
import type { FromPage } from "./messages";

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  setState(state: object): void;
};

const api = acquireVsCodeApi();
// VS Code restores only a page that has a state.
api.setState({});

export function send(message: FromPage): void {
  api.postMessage(message);
}

/** Moves the editor's cursor there. */
export function reveal(location: Location | null | undefined): void {
  if (location) {
    send({ kind: "reveal", location });
  }
}
