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

export function renderPipeline({ summary, roles, rings }: Pipeline): Child[] {
  const centre = (role: number): number => ((role + 0.5) / roles.length) * 100;
  const lines = roles.map((_, role) =>
    svg("line", { x1: `${centre(role)}%`, x2: `${centre(role)}%`, y2: "100%" }),
  );
  return [
    html(
      "figure",
      { class: "pipeline card" },
      html("div", { class: "roles" }, ...roles.map(renderRole)),
      html(
        "div",
        { class: "rings" },
        svg("svg", { class: "lifelines", "aria-hidden": "true" }, ...lines),
        ...rings.map((ring, index) => renderRing(ring, index, roles, centre)),
      ),
      html("figcaption", {}, `${summary}. Each arrow leads from arrival to wait.`),
    ),
  ];
}

function renderRole({ threads, work, registers, location }: Role, index: number): HTMLElement {
  return button(
    `role ${index}`,
    { class: "role" },
    () => {
      reveal(location);
    },
    html("strong", {}, work),
    html("span", { class: "muted" }, threads),
    registers === null ? null : html("span", { class: "muted" }, `${registers} registers`),
  );
}

function renderRing(
  ring: Ring,
  index: number,
  roles: Role[],
  centre: (role: number) => number,
): HTMLElement {
  const { name, stages, phase, arriving, waiting, location } = ring;
  const who = (some: number[]): string =>
    some.map((role) => roles[role]?.threads).join(", ") || "nobody";
  const count = stages === 1 ? "1 stage" : `${stages} stages`;
  const ends = [...arriving, ...waiting];
  const isBackward = Math.min(...waiting) < Math.max(...arriving);
  return button(
    `ring ${index}`,
    {
      class: isBackward ? "ring backward" : "ring",
      title: `${count}, from ${who(arriving)} to ${who(waiting)}`,
    },
    () => {
      reveal(location);
    },
    html(
      "span",
      { class: "name" },
      ...prose(name),
      html("span", { class: "muted" }, ` · ${count} of ${phase}`),
    ),
    ends.length > 0 ? renderArrow(ring, Math.min(...ends), Math.max(...ends), centre) : null,
  );
}

function renderArrow(
  { stages, arriving, waiting }: Ring,
  first: number,
  last: number,
  centre: (role: number) => number,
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
  const shaft =
    first === last
      ? [
          at(from, svg("path", { class: "shaft", d: `M0 -8H${LOOP - 4}a4 4 0 0 1 0 8H8` })),
          at(from, ...cells(() => LOOP + 8)),
        ]
      : [
          svg("line", { class: "shaft", x1: `${from}%`, x2: `${to}%`, y1: AXIS, y2: AXIS }),
          at((from + centre(first + 1)) / 2, ...cells((width) => -width / 2)),
        ];
  const heads = waiting.map((role) =>
    at(centre(role), head(arriving.some((other) => other < role) ? -1 : 1)),
  );
  const dots = arriving.map((role) =>
    at(centre(role), svg("circle", { class: "head", cy: first === last ? -8 : 0, r: 3.5 })),
  );
  return svg("svg", { class: "arrow", "aria-hidden": "true" }, ...shaft, ...dots, ...heads);
}
