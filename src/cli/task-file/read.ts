import { isNode, isScalar, isSeq, LineCounter, parseDocument, type Scalar, visit, type YAMLError } from "yaml";
import { z } from "zod";
import { afterSchema, newSettingsSchema } from "@/features/tasks/settings";
import { MAX_JOINED } from "@/lib/chains";
import { destinationSchema } from "@/lib/destination";
import { lineSchema } from "@/lib/schemas";
import { CliError } from "../errors";
import { coerce } from "./coerce";

/** A task as REST takes it, but with names in place of the ids of tasks, agents, models, topics and channels. */
export const entrySchema = z.strictObject({
  ...newSettingsSchema.omit({ agentId: true, modelId: true }).shape,
  enabled: z.boolean().optional(),
  id: lineSchema.toLowerCase().optional(),
  agent: lineSchema.optional(),
  model: lineSchema.optional(),
  after: afterSchema
    .omit({ taskIds: true })
    .partial({ on: true })
    .extend({ tasks: z.array(lineSchema).min(1).max(MAX_JOINED) })
    .nullish(),
  target: z
    .discriminatedUnion("mode", [
      z.strictObject({ mode: z.literal("new"), topic: lineSchema.optional() }),
      z.strictObject({ mode: z.enum(["fixed", "channel"]), conversationId: lineSchema.toLowerCase().optional() }),
    ])
    .optional(),
  deliverTo: z.array(destinationSchema.omit({ channelId: true }).extend({ channel: lineSchema })).optional(),
});
export type Entry = z.infer<typeof entrySchema>;

/** One task of the file, not yet checked. */
export type Draft = { line: number; fields: unknown };

const ENTRY = z.toJSONSchema(entrySchema, { io: "input", unrepresentable: "any" });
const FILE = z.toJSONSchema(z.object({ version: z.int(), tasks: z.unknown() }));
// Enough for every task of a workspace to share one block of settings.
const MAX_ALIASES = 100_000;
const QUOTE_IT = "If the value starts with * or @, or holds a colon and a space, put it in quotes.";

/** `file` is only for the messages. JSON is YAML too. */
export function readDrafts(source: string, file: string): Draft[] {
  const text = source.replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const document = parseDocument(text, {
    lineCounter,
    schema: "failsafe",
    customTags: ["null"],
    merge: true,
    prettyErrors: false,
    logLevel: "error",
  });
  const [fault] = document.errors;
  if (fault?.code === "MULTIPLE_DOCS")
    throw new CliError(`${file} holds several documents. Put every task in one list.`);
  if (fault) {
    const line = lineAt(fault.pos[0]);
    throw new CliError(`${file}, line ${line}: ${explain(fault, text.split("\n")[line - 1] ?? "")}`);
  }

  const anchors = new Set<string>();
  visit(document, {
    Value: (_, { anchor }) => void (anchor && anchors.add(anchor)),
    Pair(_, { key, value }) {
      // With its lines joined, a comment would swallow the code after it, and the rest might still parse.
      if (/^script$/i.test(String(key)) && isFolded(value, text))
        throw new CliError(
          `${file}, line ${lineAt(value.range?.[0])}: YAML would join this script's lines. Write "script: |" above them.`,
        );
      // YAML would cut "Post it in #ops" short, and say nothing.
      if (!isScalar(value) || value.type !== "PLAIN" || !/^(name|prompt|sentence|script)$/i.test(String(key))) return;
      if (/^[ \t]+#\S/.test(text.slice(value.range?.[1], value.range?.[2])))
        throw new CliError(
          `${file}, line ${lineAt(value.range?.[1])}: a # starts a comment. If it is part of the text, put it in quotes.`,
        );
    },
    Alias(_, { source: anchor, range }) {
      if (!anchors.has(anchor))
        throw new CliError(`${file}, line ${lineAt(range?.[0])}: there is no anchor ${anchor}. ${QUOTE_IT}`);
    },
  });

  let content: { version?: unknown; tasks?: unknown } | null;
  try {
    content = coerce(document.toJS({ maxAliasCount: MAX_ALIASES }), FILE) as typeof content;
  } catch (error) {
    throw new CliError(`${file} can't be read: ${(error as Error).message}.`);
  }
  if (!Array.isArray(content?.tasks))
    throw new CliError(`${file} has no list of tasks. \`carillon export\` shows its form.`);
  if ((content.version ?? 1) !== 1)
    throw new CliError(`${file} is of version ${JSON.stringify(content.version)}, and this Carillon reads version 1.`);

  // A setting put here, in the hope that it holds for every task, must not be dropped in silence.
  for (const key of Object.keys(content)) {
    const node = document.get(key, true);
    if (key !== "version" && key !== "tasks" && !(isNode(node) && node.anchor))
      throw new CliError(
        `${file} has "${key}" at its top, where only version, tasks and blocks with an &anchor belong.`,
      );
  }

  const list = document.get("tasks");
  const nodes = isSeq(list) ? list.items.filter((node) => !isScalar(node) || node.value !== null) : [];
  return content.tasks.map((task, place) => {
    const node = nodes[place];
    return { line: lineAt(isNode(node) ? node.range?.[0] : 0), fields: coerce(task, ENTRY) };
  });
}

function isFolded(node: unknown, text: string): node is Scalar {
  if (!isScalar(node) || node.type === "BLOCK_LITERAL") return false;
  const written = text.slice(node.range?.[0], node.range?.[1]).trimEnd();
  // A block's first line holds only its mark.
  return written.split("\n").length > (node.type === "BLOCK_FOLDED" ? 2 : 1);
}

function explain({ code, message }: YAMLError, line: string): string {
  if (/^\s*(```|\/\/)/.test(line)) return "this is not YAML. Remove the line, or start it with #.";
  if (/[\u00a0\u3000：]/.test(line))
    return `${message}. Retype its no-break or full-width spaces and colons as plain ones.`;
  const needsQuotes = /UNEXPECTED_TOKEN|BAD_SCALAR_START|BLOCK_AS_IMPLICIT_KEY|BAD_ALIAS/.test(code);
  return needsQuotes ? `${message}. ${QUOTE_IT}` : `${message}.`;
}
