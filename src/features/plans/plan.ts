import type { Brief, Outline, PlanState, Subtask, Write } from "./schema";

// These shapes, and those that they hold, are part of the stored format.

/** `after` is the run of the message that was then the newest, or that message itself if it has no run. */
export type Showing = { after: string | null; inChatApp: boolean };

/** Someone asked for a plan in chat, and has none yet. */
export type PlanRequest = { askerId: string; needsApproval: boolean };

export type Plan = Brief & {
  id: string;
  conversationId: string;
  /** Counts on through all of a conversation's plans, so that an approval can never fit a plan that it wasn't for. */
  version: number;
  /** Of this version. */
  approved: boolean;
  /** Who may approve it. */
  askerId: string;
  /** A plan that is `done` or `abandoned` is archived. Only a conversation's newest can be anything else. */
  state: PlanState;
  outcome: string | null;
  subtasks: Subtask[];
  /** The run that last worked on it, or is about to. While that run is open, it holds the plan. */
  runId: string | null;
  /** The run that wrote this version, or null for a person. */
  draftedIn: string | null;
  /** The run that archived it. */
  endedIn: string | null;
  /** The run that took it up after its own had failed. */
  resumedIn: string | null;
  /** What the asker last saw, to show what a revision changed. */
  previous: (Brief & { subtasks: Subtask[] }) | null;
  /** Where this version was last put before the asker, if it has been. */
  shown?: Showing | null;
  /** What carrying it out has used, to offer as grants. */
  writes: Write[];
};

export const isOpen = ({ state }: { state: PlanState }): boolean => state === "todo" || state === "in_progress";

export const closedCount = (subtasks: { state: PlanState }[]): number =>
  subtasks.filter((subtask) => !isOpen(subtask)).length;

export const briefOf = ({ name, description, expectedOutcome }: Brief): Brief => ({
  name,
  description,
  expectedOutcome,
});

/** The plan as it would be done again: without the subtasks that were dropped. */
export const outlineOf = (plan: Plan): Outline => ({
  ...briefOf(plan),
  subtasks: plan.subtasks.filter(({ state }) => state !== "abandoned").map(briefOf),
});
