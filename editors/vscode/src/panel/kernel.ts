// One kernel's page: its time, what to fix, its pipeline, its accesses and its occupancy.

import type { Figure, Kernel, Place } from "../protocol";
import { renderAccesses } from "./accesses";
import { renderChart } from "./chart";
import { type Child, html, note, prose, section } from "./dom";
import { renderFindings } from "./findings";
import { renderPipeline } from "./pipeline";
import { renderBasis, renderTime } from "./time";

export function renderKernel(kernel: Kernel, cursor: Place, tabs: Child[]): Child[] {
  const { time, findings, pipeline, accesses } = kernel;
  const launch = `${kernel.target} · ${kernel.block} threads, ${kernel.blockOrigin}`;
  return [
    html("h1", { title: kernel.fullName }, kernel.shortName),
    html("p", { class: "muted launch" }, ...prose(launch)),
    ...tabs,
    note("incomplete", "Not fully analysed", kernel.incomplete),
    time && renderTime(time),
    section("What to fix first", ...renderFindings(findings, time?.nextStep, cursor)),
    pipeline && section("Pipeline", ...renderPipeline(pipeline)),
    section("Memory accesses", ...renderAccesses(accesses, cursor)),
    section(
      "Occupancy",
      html("dl", {}, ...kernel.figures.map(renderFigure)),
      note("", "To raise it", kernel.nextStep),
      html("div", { class: "charts" }, ...kernel.charts.map(renderChart)),
    ),
    time && renderBasis(time),
  ];
}

function renderFigure({ label, value, detail }: Figure): HTMLElement {
  return html(
    "div",
    { class: "card" },
    html("dt", {}, label),
    html("dd", { class: "value" }, value),
    html("dd", {}, detail),
  );
}
