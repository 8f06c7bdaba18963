// Which kernel, instance and target the panel shows.

import type { Location, Range } from "vscode-languageclient";
import type { Finding, Kernel, Place } from "../protocol";

const SEVERITIES = ["hint", "warning", "error"];

/** An instance under one block shape, on any target. */
export function variantOf({ fullName, block }: Kernel): string {
  return `${fullName} ${block}`;
}

/** The kernels that are defined or launched at the cursor, or else those that run its function. */
export function kernelsAt(kernels: Kernel[], cursor: Place): Kernel[] {
  const own = kernels.filter(({ ranges }) => ranges.some((range) => spans(range, cursor)));
  return own.length > 0
    ? own
    : kernels.filter(({ helpers }) => helpers.some((range) => spans(range, cursor)));
}

/** What the user chose comes first, then a finding on the cursor's line, then the worst finding. */
export function select(
  kernels: Kernel[],
  cursor: Place,
  target: string | undefined,
  chosen: string[],
): Kernel | undefined {
  const rank = (kernel: Kernel): number[] => {
    const choice = chosen.indexOf(variantOf(kernel));
    const onLine = kernel.findings.find(({ sites }) =>
      sites.some(({ location }) => isOnLine(location, cursor)),
    );
    return [
      Number(kernel.target === target),
      choice < 0 ? 0 : chosen.length - choice,
      ...weight(onLine),
      ...urgency(kernel),
    ];
  };
  return ranked(kernels, rank)[0];
}

/** Greater for a kernel with more to mend. */
export function urgency({ findings }: Kernel): number[] {
  return [...weight(findings[0]), findings.length];
}

/** The greatest first, by the first number in which two differ. Equals keep their order. */
export function ranked<T>(items: T[], rank: (item: T) => number[]): T[] {
  return items
    .map((item) => ({ item, key: rank(item) }))
    .sort((a, b) => b.key.map((value, at) => value - (a.key[at] ?? 0)).find(Boolean) ?? 0)
    .map(({ item }) => item);
}

export function isOnLine({ uri, range }: Location, cursor: Place): boolean {
  return uri === cursor.textDocument.uri && spans(range, cursor);
}

function weight(finding: Finding | undefined): number[] {
  return finding ? [SEVERITIES.indexOf(finding.severity), finding.gain ?? 1] : [-1, 0];
}

function spans({ start, end }: Range, { position: { line } }: Place): boolean {
  return start.line <= line && line <= end.line;
}
