import type { StepExtension } from "@/agent/extension";
import { sandboxTools } from "./tools";

const FILES_RULE = `You can't attach or send a file, so never say that you have. Link it as [name](its/sandbox/path), \
which opens only in Carillon's web app, and put what readers need in the message itself.`;

export const sandbox = {
  name: "sandbox",
  tools: sandboxTools,
  prompt: ({ has }) => ({ answer: [has("sandbox") && FILES_RULE] }),
} satisfies StepExtension;
