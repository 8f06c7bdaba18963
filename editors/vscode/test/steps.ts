// A sitting in VS Code is a list of steps, by name. Each starts where the last one ended.

import type { Workbench } from "./workbench";

export type Steps = Record<string, (editor: Workbench) => Promise<void>>;
