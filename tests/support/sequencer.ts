import { BaseSequencer, type TestSpecification } from "vitest/node";

// Those that mostly wait go first, while `.ci/run` has other work for the cores, and the shortest files fill the end.
// Projects are never mixed, since a worker is reused only if the next file is of its own project.
const PROJECTS = ["processes", "isolated", "embedded", "postgres", "browser", "unit"];

// Longest first. On a clean checkout Vitest goes by a file's size, which says little about these.
const SLOW_FILES = [
  "e2e/crash",
  "e2e/start-up",
  "e2e/deliveries",
  "e2e/plan-crash",
  "e2e/postgres/bots",
  "access/access",
  "drivers/drivers",
  "engine/ninety-days",
  "sandbox/shell",
  "browser/screens",
  "browser/main-job",
  "sandbox/shell-bytes",
  "database/migrations",
];

function placeOf({ moduleId }: TestSpecification) {
  const place = SLOW_FILES.findIndex((name) => moduleId.endsWith(`/${name}.test.ts`));
  return place === -1 ? SLOW_FILES.length : place;
}

/** Orders the files so that no core is left idle behind a slow one. */
export class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const turnOf = ({ project }: TestSpecification) => PROJECTS.indexOf(project.name);
    return (await super.sort(files)).sort((a, b) => turnOf(a) - turnOf(b) || placeOf(a) - placeOf(b));
  }
}
