// One request of one warp: a row of lanes, each wired to the banks or sectors that it touches.

import type { LaneMap } from "../protocol";
import { html, svg } from "./dom";

const WIDTH = 560;
/** Enough for one letter of a row's name. */
const LETTER_WIDTH = 6.5;
const LANES = { top: 14, height: 10 };
const SLOTS = { top: 70, height: 22 };
const HEIGHT = SLOTS.top + SLOTS.height + 16;
/** Narrower cells than this have no room for a label each, and get one for every fourth or more. */
const LABEL_WIDTH = 15;
const THINNEST_LEVEL = 2;

export function renderLaneMap({ unit, lanes, slots, sentence }: LaneMap): HTMLElement {
  const left = Math.max(unit.length, "lane".length) * LETTER_WIDTH + 8;
  const laneWidth = (WIDTH - left) / lanes.length;
  const slotWidth = (WIDTH - left) / Math.max(slots.length, 1);
  const middle = (index: number, width: number): number => left + (index + 0.5) * width;
  const kind = (slot: number): string => (slots[slot]?.wasteful ? "wasteful" : "fine");
  const cell = (index: number, width: number, row: typeof LANES, style: string): SVGElement =>
    svg("rect", {
      class: style,
      x: left + index * width + 1,
      y: row.top,
      width: Math.max(width - 2, 1),
      height: row.height,
      rx: 2,
    });
  const label = (index: number, width: number, y: number, text: string): SVGElement | null =>
    width >= LABEL_WIDTH || index % (4 * Math.ceil(LABEL_WIDTH / width / 3)) === 0
      ? svg("text", { x: middle(index, width), y, "text-anchor": "middle" }, text)
      : null;

  const laneGroups = lanes.map((touched, lane) => {
    const [from, top] = [middle(lane, laneWidth), LANES.top + LANES.height];
    const bend = (top + SLOTS.top) / 2;
    const wires = touched.map((slot) => {
      const to = middle(slot, slotWidth);
      const d = `M${from} ${top}C${from} ${bend} ${to} ${bend} ${to} ${SLOTS.top}`;
      return svg("path", { class: `wire ${kind(slot)}`, d });
    });
    const targets = touched.map((slot) => slots[slot]?.label).join(", ");
    return svg(
      "g",
      { class: targets ? "lane" : "lane inactive" },
      svg("title", {}, `lane ${lane}: ${targets ? `${unit} ${targets}` : "inactive"}`),
      ...wires,
      cell(lane, laneWidth, LANES, "cell"),
      label(lane, laneWidth, LANES.top - 4, String(lane)),
    );
  });

  const slotGroups = slots.map((slot, index) => {
    const height = slot.fill > 0 ? Math.max(SLOTS.height * slot.fill, THINNEST_LEVEL) : 0;
    return svg(
      "g",
      { class: "slot" },
      cell(index, slotWidth, SLOTS, "cell"),
      cell(
        index,
        slotWidth,
        { top: SLOTS.top + SLOTS.height - height, height },
        `level ${kind(index)}`,
      ),
      label(index, slotWidth, HEIGHT - 4, slot.label),
    );
  });

  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": sentence },
    svg("text", { class: "row", x: 0, y: LANES.top + 9 }, "lane"),
    svg("text", { class: "row", x: 0, y: SLOTS.top + 15 }, unit),
    ...laneGroups,
    ...slotGroups,
  );
  return html("figure", { class: "lane-map" }, drawing, html("figcaption", {}, sentence));
}
