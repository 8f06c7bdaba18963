// What gpulint adds to the Language Server Protocol. `lsp/src/protocol.rs` is the other side.

import type { Location, Position, Range } from "vscode-languageclient";

/** A place in an open document: the argument of the server's commands. */
export interface Place {
  textDocument: { uri: string };
  position: Position;
  /** That of the lens that was clicked. */
  target?: string;
}

/** The `gpulint/status` notification, sent after each analysis of a document. */
export interface Status {
  uri: string;
  targets: string[];
  kernels: number;
  /** Where the figures come from, and what was not analysed. */
  notes: string[];
  complete: boolean;
  obstacle: Obstacle | null;
}

/** Why a document has no compiled code. */
export interface Obstacle {
  cause: string;
  remedy: string;
  /** A compiler was meant to run, and could not or gave an error. */
  failed: boolean;
  /** The first lines that it printed. */
  log: string[];
}

/** An element of the answer to `gpulint/targets`. */
export interface Target {
  name: string;
  description: string;
}

/** An element of the answer to `gpulint/kernels`: one instance, launch shape and target. */
export interface Kernel {
  name: string;
  /** Without template arguments where they are long, and with all of them. */
  shortName: string;
  fullName: string;
  /** Tells it from the kernel's other instances. */
  label: string;
  /** The definition and the launches, as far as they are in the document. */
  ranges: Range[];
  /** The lines of the document's other functions that it runs. */
  helpers: Range[];
  target: string;
  block: string;
  blockOrigin: string;
  time: Time | null;
  /** What matters most comes first. */
  findings: Finding[];
  pipeline: Pipeline | null;
  figures: Figure[];
  /** What would raise the occupancy. */
  nextStep: string | null;
  incomplete: string | null;
  charts: Chart[];
  accesses: Access[];
}

export interface Time {
  /** Null where the size of the problem is not known. */
  value: string | null;
  bound: string;
  card: string;
  /** The microseconds of a profile. */
  measured: number | null;
  /** Since the file was saved: in words, and as the time then over the time now. */
  change: string | null;
  speedup: number | null;
  /** The busiest first. */
  loads: Load[];
  nextStep: string | null;
  traffic: string | null;
  basis: string | null;
}

export interface Load {
  unit: string;
  /** Of the unit's peak, from 0 to 1. */
  share: number;
  percent: string;
  bound: boolean;
}

/** All the places that one change would mend. */
export interface Finding {
  rule: string;
  severity: "error" | "warning" | "hint";
  message: string;
  help: string | null;
  gain: number | null;
  gainText: string | null;
  /** The worst first. */
  sites: { location: Location; label: string }[];
}

export interface Pipeline {
  summary: string;
  roles: Role[];
  rings: Ring[];
}

export interface Role {
  threads: string;
  work: string;
  /** What `setmaxnreg` leaves it. */
  registers: number | null;
  location: Location | null;
}

/** A barrier for each stage. */
export interface Ring {
  name: string;
  stages: number;
  /** What completes a phase. */
  phase: string;
  /** Indices into the roles. */
  arriving: number[];
  waiting: number[];
  location: Location | null;
}

export interface Figure {
  label: string;
  value: string;
  detail: string;
}

/** Occupancy, from 0 to 1, as one resource varies. */
export interface Chart {
  title: string;
  points: Point[];
  current: Point;
}

export type Point = [x: number, occupancy: number];

export interface Access {
  location: Location;
  title: string;
  /** The cost in words, or why it is not known. */
  summary: string;
  /** The cost as a multiple of the ideal. */
  ratio: number | null;
  notes: string[];
  laneMap: LaneMap | null;
}

/** One request of one warp: which banks or sectors its lanes touch. */
export interface LaneMap {
  warp: number;
  unit: string;
  /** For each lane, its indices into `slots`; none if the lane is inactive. */
  lanes: number[][];
  slots: Slot[];
  caption: string;
  /** The caption, after the warp's number in the vendor's word. */
  sentence: string;
}

export interface Slot {
  label: string;
  /** How full to draw it, from 0 to 1. */
  fill: number;
  wasteful: boolean;
}

/** The answer to `gpulint/assembly`. */
export interface Assembly {
  /** A line is `marked` if it was compiled from the source line that was asked about. */
  lines: { text: string; marked: boolean }[];
}
