import { FILE_TARGETS } from "./files";
import { MESSAGE_TARGETS } from "./messages";
import type { Target } from "./target";
import { TIME_TARGETS } from "./times";

export const TARGETS: Record<string, Target> = { ...TIME_TARGETS, ...MESSAGE_TARGETS, ...FILE_TARGETS };
