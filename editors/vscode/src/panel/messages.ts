// What the extension and the panel's page send each other.

import type { Location } from "vscode-languageclient";
import type { Kernel, Place } from "../protocol";

export interface ToPage {
  kernels: Kernel[];
  cursor: Place;
  /** The target that was last chosen, with a tab or a lens. */
  target: string | undefined;
}

export type FromPage =
  { kind: "ready" } | { kind: "reveal"; location: Location } | { kind: "choose"; target: string };
