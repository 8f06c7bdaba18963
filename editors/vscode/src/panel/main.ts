// The page of the kernel panel. It shows the kernel under the cursor, or else lists the file's.

import type { Kernel } from "../protocol";
import { html, replacePage } from "./dom";
import { reveal, send } from "./extension";
import { renderKernel } from "./kernel";
import type { ToPage } from "./messages";
import { renderOverview } from "./overview";
import { kernelsAt, select, variantOf } from "./selection";
import { renderTabs } from "./tabs";

/** The variants that were chosen, the latest first. They outlast edits and moves of the cursor. */
let chosen: string[] = [];
/** Another kernel is shown from its top. */
let heading: string | undefined;

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  render(data);
});
send({ kind: "ready" });

function render(state: ToPage): void {
  const { kernels, cursor, target } = state;
  if (!kernels) {
    replacePage(html("p", { class: "muted waiting" }, "Analysing…"));
    return;
  }
  const chooseVariant = (kernel: Kernel): void => {
    chosen = [...new Set([variantOf(kernel), ...chosen])];
    render(state);
  };
  const chooseTarget = (kernel: Kernel): void => {
    send({ kind: "choose", target: kernel.target });
  };
  const open = (kernel: Kernel): void => {
    const [range] = [...kernel.ranges, ...kernel.helpers];
    chooseVariant(kernel);
    chooseTarget(kernel);
    reveal(range && { uri: cursor.textDocument.uri, range });
  };

  const here = kernelsAt(kernels, cursor);
  const kernel = select(here, cursor, target, chosen);
  const content = kernel
    ? renderKernel(kernel, cursor, renderTabs(here, kernel, chooseTarget, chooseVariant))
    : renderOverview(kernels, open);
  replacePage(html("main", {}, ...content));
  if (kernel?.shortName !== heading) {
    heading = kernel?.shortName;
    window.scrollTo(0, 0);
  }
}
