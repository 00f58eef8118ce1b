import { successOf, sumOf, type Tally, tally } from "./outcomes";

export type Result = { faults: string[]; counts: Record<string, Tally> };

const MOST_FAULTS_SHOWN = 40;
const LABELS = {
  fires: "Fires due",
  succeeded: "Succeeded",
  stoppedOnPurpose: "Stopped on purpose",
  lost: "Otherwise not succeeded",
  caused: "Faults",
  otherRuns: "Other runs",
  madeBy: "Fires of scripts",
  deliveries: "Deliveries",
};

export function addUp(results: Result[]): Result {
  const counts: Result["counts"] = {};
  for (const [group, some] of results.flatMap((result) => Object.entries(result.counts))) {
    counts[group] ??= {};
    for (const [name, count] of Object.entries(some)) counts[group][name] = (counts[group][name] ?? 0) + count;
  }
  return { faults: results.flatMap(({ faults }) => faults), counts };
}

const listed = (counts: Tally) =>
  Object.entries(counts)
    .map(([name, count]) => `${name} ${count}`)
    .sort()
    .join(", ");

/** Says whether it passed. */
export function printReport({ faults, counts }: Result, minSuccess: number): boolean {
  const line = (label: string, text: string) => console.log(`  ${label.padEnd(24)}${text}`);
  for (const [group, label] of Object.entries(LABELS)) {
    const total = sumOf(counts[group]);
    line(label, total === 0 || group === "succeeded" ? `${total}` : `${total}: ${listed(counts[group])}`);
  }
  const { caused, calls, cpuSeconds } = counts;
  line("Kills", `${sumOf(Object.fromEntries(Object.entries(caused).filter(([name]) => name.startsWith("kill "))))}`);
  line("Calls", listed(calls));
  line(
    "Spare CPU",
    `${Math.round((100 * cpuSeconds.idle) / sumOf(cpuSeconds))}% of the machine, while the faults went on`,
  );
  const { ofAll, ofTheRest } = successOf(counts);
  // Rounded down, so that a miss never reads as the target.
  const percent = (share: number) => `${Math.floor(share * 100) / 100}%`;
  line("Success", `${percent(ofAll)} of all fires, ${percent(ofTheRest)} of those not stopped on purpose`);

  const broken = Object.entries(tally(faults)).map(([fault, times]) =>
    times > 1 ? `${fault} (${times} times)` : fault,
  );
  if (!(ofTheRest >= minSuccess)) broken.unshift(`Under ${minSuccess}% of the fires succeeded`);
  for (const fault of broken.slice(0, MOST_FAULTS_SHOWN)) console.log(fault);
  console.log(broken.length === 0 ? "Every promise held." : `${broken.length} promises were broken.`);
  return broken.length === 0;
}
