// A kernel's memory accesses, with the lane map of the one under the cursor, or else of the
// costliest.

import type { Access, Place } from "../protocol";
import { button, type Child, html, prose } from "./dom";
import { reveal } from "./extension";
import { renderLaneMap } from "./laneMap";
import { isOnLine, ranked } from "./selection";

export function renderAccesses(accesses: Access[], cursor: Place): Child[] {
  const { character } = cursor.position;
  const [selected] = ranked(accesses, ({ location, ratio }) => {
    const { start, end } = location.range;
    const onLine = isOnLine(location, cursor);
    const underCursor = onLine && start.character <= character && character <= end.character;
    return [Number(underCursor), Number(onLine), ratio ?? 0];
  });
  if (!selected) {
    return [];
  }

  const rows = accesses.map((access, index) => {
    const { location, title, summary, ratio } = access;
    return button(
      `access ${index}`,
      { class: "access", "aria-current": String(access === selected) },
      () => {
        reveal(location);
      },
      html("span", { class: "muted" }, String(location.range.start.line + 1)),
      html("span", {}, ...prose(title)),
      html("span", { class: "muted" }, ...prose(summary)),
      html(
        "span",
        { class: `ratio ${grade(ratio)}` },
        ratio === null ? "?" : `${Number(ratio.toFixed(1))}x`,
      ),
    );
  });
  return [
    html(
      "div",
      { class: "selected card" },
      html("h3", {}, ...prose(`${selected.title}: ${selected.summary}`)),
      selected.laneMap && renderLaneMap(selected.laneMap),
      ...selected.notes.map((text) => html("p", { class: "muted" }, ...prose(text))),
    ),
    ...rows,
  ];
}

function grade(ratio: number | null): string {
  if (ratio === null) {
    return "muted";
  }
  return ratio >= 2 ? "wasteful" : "fine";
}
