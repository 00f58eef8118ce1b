import type { Run } from "@/generated/prisma/client";
import { db } from "@/server/database/client";
import type { Lease } from "../leases";
import { storable } from "../storable";
import { writable } from "../tables";

/** What a run was told of its events or the runs that it follows, and the sandbox paths of their files. Part of the stored format. */
type Inputs = { briefing: string; files: string[]; eventType?: string | null };

export const inputsOf = ({ inputs }: Pick<Run, "inputs">): Inputs | null => inputs as Inputs | null;

/** Whether the lease still held. */
export async function saveInputs(
  { runId, token }: Lease,
  given: { inputs: Inputs; payload: string | null; privateData: string[] },
): Promise<boolean> {
  const { count } = await writable(db()).run.updateMany({
    where: { id: runId, leaseToken: token },
    data: storable(given),
  });
  return count > 0;
}
