// What gpulint adds to the Language Server Protocol. `lsp/src/protocol.rs` is the other side.

import type { Location, Position, Range } from "vscode-languageclient";

/** A place in an open document: the argument of the server's commands. */
export interface Place {
  textDocument: { uri: string };
  position: Position;
}

/** The `gpulint/status` notification, sent after each analysis of a document. */
export interface Status {
  uri: string;
  targets: string[];
  kernels: number;
  /** Where the figures come from, and what was not analysed. */
  notes: string[];
  complete: boolean;
}

/** An element of the answer to `gpulint/targets`. */
export interface Target {
  name: string;
  description: string;
}

/** An element of the answer to `gpulint/kernels`: one instance, launch shape and target. */
export interface Kernel {
  name: string;
  /** The definition and the launches, as far as they are in the document. */
  ranges: Range[];
  target: string;
  block: string;
  blockOrigin: string;
  figures: Figure[];
  nextStep: string | null;
  incomplete: string | null;
  charts: Chart[];
  accesses: Access[];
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
