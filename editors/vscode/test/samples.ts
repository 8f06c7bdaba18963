// Fills a workspace with the programs that the tests and the screenshots open.

import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";

const REPOSITORY = resolve("../..");
const CUTLASS = join(REPOSITORY, ".tools/cutlass/cutlass_library/source");

/** Those in `source/` are analysed for an H100, and never compiled. */
export function addSamples(workspace: string): void {
  const source = join(workspace, "source");
  mkdirSync(source, { recursive: true });
  const copy = (file: string, folder: string): void => {
    copyFileSync(resolve(REPOSITORY, file), join(folder, basename(file)));
  };
  copy("tests/gpulint/editors/kernels.cu", workspace);
  copy("tests/gpulint/editors/helpers.cu", source);
  copy("corpus/async/programs/ring_axpy.cu", source);
  copy("corpus/async/programs/hopper.cuh", source);
  copy(join(CUTLASS, "examples/cute/tutorial/sgemm_2.cu"), source);

  const includes = JSON.stringify([join(CUTLASS, "include"), join(CUTLASS, "tools/util/include")]);
  const settings = `targets = ["h100"]\ncompile = "never"\nincludes = ${includes}\n`;
  writeFileSync(join(source, "gpulint.toml"), settings);
}
