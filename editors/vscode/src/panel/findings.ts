// A kernel's findings, each with what mending it would gain.

import type { Finding, Place } from "../protocol";
import { button, html, prose } from "./dom";
import { reveal } from "./extension";
import { isOnLine } from "./selection";

/** Below this, the command line too says that mending it would gain nothing. */
const LEAST_GAIN = 1.02;

export function renderFindings(findings: Finding[], cursor: Place): HTMLElement[] {
  return findings.map((finding, index) => {
    const { rule, message, help, sites } = finding;
    const isHere = sites.some(({ location }) => isOnLine(location, cursor));
    const places = [...new Set(sites.map(({ label }) => label))].join(", ");
    // Findings of one rule tend to share their advice.
    const isRepeated = findings[index - 1]?.help === help;
    return button(
      `finding ${index}`,
      { class: "finding", "aria-current": String(isHere) },
      () => {
        reveal(sites[0]?.location);
      },
      renderGain(finding),
      html("span", { class: "message" }, ...prose(message)),
      html("span", { class: "muted place", title: rule }, ...prose(places)),
      help && !isRepeated ? html("span", { class: "muted help" }, ...prose(help)) : null,
    );
  });
}

/** The gain, or the severity of a finding that has none. */
export function renderGain({ severity, gain, gainText }: Finding): HTMLElement {
  const text = gain !== null && gain < LEAST_GAIN ? "no gain" : (gainText ?? severity);
  const title = gain === null ? severity : "The time now, over the time with this mended";
  return html("span", { class: `gain ${severity}`, title }, text);
}
