import { groupBy } from "@/lib/group-by";
import { callTool } from "./call-tool";
import { findTools } from "./find-tools";
import { mostTokens } from "./model-size";
import { folded } from "./schema-forms";
import { schemaOf, type Tool, type ToolDefinition } from "./tool";

// Every call pays for each definition that is sent, so a tool with a `listing` gets only a place in the index.

/** For all groups together, by a count that errs high. */
const GROUPED_TOKENS = 1500;
/** More than these could not have a line each, so their schemas are not even read. */
const MOST_GROUPED_LINES = 40;
const MOST_ARGUMENTS_NAMED = 4;

const HEADING = "The index of more tools, for call_tool. Unless the arguments are plain, read them with find_tools.";

/** `sent` are defined in the request, and `index` stands for the rest. */
type PresentedTools = { sent: ToolDefinition[]; indexedNames: string[]; index: string };

/** Adds the two tools by which those of the index are reached, if there are any. */
export function withIndexTools<Kind extends ToolDefinition>(tools: Kind[]): (Kind | Tool)[] {
  return tools.some(({ listing }) => listing) ? [findTools(tools), callTool, ...tools] : tools;
}

/** The same tools always give the same text. */
export async function presentTools(tools: ToolDefinition[]): Promise<PresentedTools> {
  const indexed = tools.filter(({ listing }) => listing);
  const grouped = indexed.filter(({ listing }) => listing?.group !== undefined);
  const single = indexed.filter(({ listing }) => listing?.group === undefined && !listing?.isUnlisted);
  const lines = [
    ...(await Promise.all(single.map((tool) => lineFor(tool, tool.name)))),
    ...(await groupLines(grouped, shortNames(tools))),
  ];
  return {
    sent: tools.filter(({ listing }) => !listing),
    indexedNames: indexed.map(({ name }) => name),
    index: lines.length > 0 ? [HEADING, ...lines].join("\n") : "",
  };
}

/** A tool's alias, where that is plain and means no other tool. */
export function shortNames(tools: ToolDefinition[]): (tool: ToolDefinition) => string {
  const takers = groupBy(tools, ({ name, alias = name }) => folded(alias));
  return ({ name, alias = name }) =>
    /^[\w-]{1,64}$/.test(alias) && takers.get(folded(alias))?.length === 1 ? alias : name;
}

/** As in `list_files(path?, part?): Lists…`, which is often enough to make the call. */
async function lineFor(tool: ToolDefinition, name: string): Promise<string> {
  const { properties = {}, required = [] } = await schemaOf(tool).jsonSchema;
  const all = Object.keys(properties).map((key) => (required.includes(key) ? key : `${key}?`));
  const named = all.length > MOST_ARGUMENTS_NAMED ? [...required.slice(0, MOST_ARGUMENTS_NAMED), "…"] : all;
  const summary = tool.listing?.summary;
  return `${name}(${named.join(", ")})${summary ? `: ${summary}` : ""}`;
}

/** A line for each tool while that fits, and then as many names as do. */
async function groupLines(tools: ToolDefinition[], nameOf: (tool: ToolDefinition) => string): Promise<string[]> {
  const groups = [...groupBy(tools, ({ listing }) => listing?.group)];
  if (tools.length <= MOST_GROUPED_LINES) {
    const described = groups.flatMap(([group, members]) => [
      `From ${group}:`,
      ...members.map((tool) => lineFor(tool, nameOf(tool))),
    ]);
    const lines = await Promise.all(described);
    if (mostTokens(lines.join("\n")) <= GROUPED_TOKENS) return lines;
  }

  // Smallest first, so that what a small group doesn't need goes to the larger ones.
  let left = GROUPED_TOKENS;
  return groups
    .toSorted(([, a], [, b]) => a.length - b.length)
    .map(([group, members], place) => {
      const line = namesWithin(left / (groups.length - place), `From ${group}:`, members.map(nameOf));
      left -= mostTokens(line);
      return line;
    });
}

function namesWithin(tokens: number, heading: string, names: string[]): string {
  let used = mostTokens(heading);
  const shown = names.filter((name) => {
    used += mostTokens(` ${name},`);
    return used <= tokens;
  });
  const rest = shown.length < names.length ? [`${names.length - shown.length} more that find_tools can search`] : [];
  return `${heading} ${[...shown, ...rest].join(", ")}`;
}
