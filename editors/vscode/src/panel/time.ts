// The estimated time and its bound, beside a bar for each unit's load.

import type { Load, Time } from "../protocol";
import { type Child, html, prose, svg } from "./dom";

export function renderTime(time: Time): HTMLElement {
  const { value, bound, card, measured, loads } = time;
  const lead = value
    ? [html("p", { class: "value" }, value), html("p", {}, "bound by ", html("strong", {}, bound))]
    : [html("p", { class: "muted" }, "Bound by"), html("p", { class: "value bound" }, bound)];
  return html(
    "div",
    { class: "time card" },
    html(
      "div",
      {},
      ...lead,
      html("p", { class: "muted" }, `on the ${card}`),
      value ? null : html("p", { class: "muted" }, "for a large problem"),
      measured === null ? null : html("p", {}, `measured ${measured.toFixed(1)} µs`),
      renderChange(time),
    ),
    html(
      "div",
      { class: "loads", role: "group", "aria-label": "Each unit's share of its peak" },
      ...loads.map(renderLoad),
    ),
  );
}

export function renderChange({ change, speedup }: Time): Child {
  const style = (speedup ?? 1) > 1 ? "fine" : "wasteful";
  return change && html("span", { class: `change ${style}` }, change);
}

export function renderBasis({ traffic, basis }: Time): HTMLElement {
  const line = (heading: string, text: string | null): Child =>
    text && html("p", {}, ...prose(`${heading}${text}.`));
  return html(
    "footer",
    { class: "muted" },
    line("Traffic: ", traffic),
    line("The time rests on ", basis),
  );
}

function renderLoad({ unit, share, percent, bound }: Load): HTMLElement {
  const bar = (style: string, part: number): SVGElement =>
    svg("rect", { class: style, width: `${Math.min(part, 1) * 100}%`, height: "100%", rx: 2 });
  return html(
    "div",
    { class: bound ? "load busiest" : "load", title: `${unit}: ${percent} of its peak` },
    html("span", {}, unit),
    svg("svg", { "aria-hidden": "true" }, bar("track", 1), bar("bar", share)),
    html("span", {}, percent),
  );
}
