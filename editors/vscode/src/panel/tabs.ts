// The choice among the targets, and among the instances and launch shapes, at the cursor.

import type { Kernel } from "../protocol";
import { button, type Child, html, prose } from "./dom";
import { variantOf } from "./selection";

type Choose = (kernel: Kernel) => void;

export function renderTabs(
  kernels: Kernel[],
  shown: Kernel,
  chooseTarget: Choose,
  chooseVariant: Choose,
): Child[] {
  const targets = [...new Map(kernels.map((kernel) => [kernel.target, kernel])).values()];
  const variants = kernels.filter(({ target }) => target === shown.target);
  const targetTabs = targets.map((kernel) =>
    button(
      `target ${kernel.target}`,
      { "aria-pressed": String(kernel.target === shown.target) },
      () => {
        chooseTarget(kernel);
      },
      kernel.target,
    ),
  );
  const variantTabs = variants.map((kernel) =>
    button(
      `variant ${variantOf(kernel)}`,
      { "aria-pressed": String(kernel === shown), title: kernel.name },
      () => {
        chooseVariant(kernel);
      },
      ...prose(distinctName(kernel, variants)),
    ),
  );
  return [row("Target", targetTabs), row("Instance", variantTabs)];
}

/** Its label, with its block where another of `kernels` has the same label. */
export function distinctName(kernel: Kernel, kernels: Kernel[]): string {
  const { label, block } = kernel;
  const isShared = kernels.some((other) => other.label === label && other.block !== block);
  return isShared ? `${label} · ${block}` : label;
}

function row(name: string, tabs: HTMLElement[]): Child {
  return tabs.length > 1 ? html("nav", { "aria-label": name }, ...tabs) : null;
}
