// A warp-specialised kernel as a sequence diagram: a column for each role, and for each ring of
// barriers an arrow from the roles that arrive to those that wait, with a cell for each stage.

import type { Pipeline, Ring, Role } from "../protocol";
import { button, type Child, html, prose, svg } from "./dom";
import { reveal } from "./extension";

const MOST_CELLS = 12;
const CELL = { size: 10, gap: 3 };
/** The height at which an arrow runs. */
const AXIS = 9;
/** How far from a role's line an arrow ends, and how far a loop back to that line reaches. */
const CLEARANCE = 2;
const LOOP = 26;

interface Columns {
  /** The middle of a role's column, in percent of the width. */
  centre: (role: number) => number;
  /** The roles that use a barrier. Only they have a line. */
  active: Set<number>;
}

export function renderPipeline({ summary, roles, rings }: Pipeline): Child[] {
  const centre = (role: number): number => ((role + 0.5) / roles.length) * 100;
  const active = new Set(rings.flatMap(({ arriving, waiting }) => [...arriving, ...waiting]));
  const lines = [...active].map((role) =>
    svg("line", { x1: `${centre(role)}%`, x2: `${centre(role)}%`, y2: "100%" }),
  );
  const heads = roles.map((role, index) => renderRole(role, index, active.has(index)));
  return [
    html(
      "figure",
      { class: "pipeline card" },
      html("div", { class: "roles" }, ...heads),
      html(
        "div",
        { class: "rings" },
        svg("svg", { class: "lifelines", "aria-hidden": "true" }, ...lines),
        ...rings.map((ring, index) => renderRing(ring, index, roles, { centre, active })),
      ),
      html("figcaption", {}, `${summary}. Each arrow leads from arrival to wait.`),
    ),
  ];
}

function renderRole(role: Role, index: number, isActive: boolean): HTMLElement {
  const { threads, work, registers, location } = role;
  return button(
    `role ${index}`,
    { class: isActive ? "role" : "role idle" },
    () => {
      reveal(location);
    },
    html("strong", {}, work),
    html("span", { class: "muted" }, threads),
    registers === null ? null : html("span", { class: "muted" }, `${registers} registers`),
  );
}

function renderRing(ring: Ring, index: number, roles: Role[], columns: Columns): HTMLElement {
  const { name, stages, phase, arriving, waiting, location } = ring;
  const who = (word: string, some: number[]): string =>
    some.length === 0 ? "" : ` ${word} ${some.map((role) => roles[role]?.threads).join(", ")}`;
  const count = stages === 1 ? "1 stage" : `${stages} stages`;
  const ends = [...arriving, ...waiting];
  const [first, last] = [Math.min(...ends), Math.max(...ends)];
  const label = html(
    "span",
    { class: "name" },
    ...prose(name),
    html("span", { class: "muted" }, ` · ${count} of ${phase}`),
  );
  if (ends.length > 0) {
    // This share of the free room lies to its left, so it stands above its arrow and within the row.
    const share = (columns.centre(first) + columns.centre(last)) / 2;
    Object.assign(label.style, { left: `${share}%`, translate: `-${share}%` });
  }
  const isBackward = Math.min(...waiting) < Math.max(...arriving);
  return button(
    `ring ${index}`,
    {
      class: isBackward ? "ring backward" : "ring",
      title: count + who("from", arriving) + who("to", waiting),
    },
    () => {
      reveal(location);
    },
    label,
    ends.length > 0 ? renderArrow(ring, first, last, columns) : null,
  );
}

function renderArrow(
  { stages, arriving, waiting }: Ring,
  first: number,
  last: number,
  { centre, active }: Columns,
): SVGElement {
  const at = (percent: number, ...children: Child[]): SVGElement =>
    svg("svg", { x: `${percent}%`, y: AXIS }, ...children);
  // `side` is -1 for a head that comes from the left.
  const head = (side: number): SVGElement =>
    svg("path", { class: "head", d: `M${side * CLEARANCE} 0l${side * 9} -4.5v9z` });
  const cells = (left: (width: number) => number): SVGElement[] => {
    const [count, pitch] = [Math.min(stages, MOST_CELLS), CELL.size + CELL.gap];
    const start = left(count * pitch - CELL.gap);
    const shape = { class: "stage", y: -CELL.size / 2, width: CELL.size, height: CELL.size, rx: 2 };
    return Array.from({ length: count }, (_, cell) =>
      svg("rect", { ...shape, x: start + cell * pitch }),
    );
  };

  const [from, to] = [centre(first), centre(last)];
  // The cells keep off the line of a role in between.
  const middle = active.has((first + last) / 2) ? (from + centre(first + 1)) / 2 : (from + to) / 2;
  const shaft =
    first === last
      ? [
          at(from, svg("path", { class: "shaft", d: `M0 -8H${LOOP - 4}a4 4 0 0 1 0 8H8` })),
          at(from, ...cells(() => LOOP + 8)),
        ]
      : [
          svg("line", { class: "shaft", x1: `${from}%`, x2: `${to}%`, y1: AXIS, y2: AXIS }),
          at(middle, ...cells((width) => -width / 2)),
        ];
  const heads = waiting.map((role) =>
    at(centre(role), head(arriving.some((other) => other < role) ? -1 : 1)),
  );
  const dots = arriving.map((role) =>
    at(centre(role), svg("circle", { class: "head", cy: first === last ? -8 : 0, r: 3.5 })),
  );
  return svg("svg", { class: "arrow", "aria-hidden": "true" }, ...shaft, ...dots, ...heads);
}
