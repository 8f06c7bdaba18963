// The file's kernels, those with the most to gain first.

import type { Kernel } from "../protocol";
import { button, type Child, html, prose } from "./dom";
import { renderGain } from "./findings";
import { ranked, urgency, variantOf } from "./selection";
import { distinctName } from "./tabs";
import { renderChange } from "./time";

export function renderOverview(all: Kernel[], open: (kernel: Kernel) => void): Child[] {
  const kernels = all.filter(({ ranges, helpers }) => ranges.length + helpers.length > 0);
  if (kernels.length === 0) {
    return [html("p", { class: "muted" }, "This file has no GPU kernels.")];
  }
  const namesTargets = new Set(kernels.map(({ target }) => target)).size > 1;
  const rows = ranked(kernels, urgency).map((kernel) => {
    const { target, time, findings } = kernel;
    const [worst] = findings;
    const name = distinctName(kernel, kernels) + (namesTargets ? ` · ${target}` : "");
    const figures = [time?.value, time && `bound by ${time.bound}`].filter(Boolean).join(" · ");
    return button(
      `kernel ${variantOf(kernel)} ${target}`,
      { class: "finding kernel" },
      () => {
        open(kernel);
      },
      worst ? renderGain(worst) : html("span", {}),
      html("span", { class: "message" }, ...prose(name), time && renderChange(time)),
      html("span", { class: "muted place" }, figures),
      html("span", { class: "muted help" }, ...prose(worst?.message ?? "no findings")),
    );
  });
  return [
    html("h1", { class: "plain" }, "Kernels in this file"),
    html("p", { class: "muted lead" }, "None runs the line under the cursor. Choose one:"),
    ...rows,
  ];
}
