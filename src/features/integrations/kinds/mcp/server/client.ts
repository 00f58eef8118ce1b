import { randomUUID } from "node:crypto";
import type { CallToolResult, ContentBlock, RequestOptions, Tool } from "@modelcontextprotocol/client";
import { AppError } from "@/lib/errors";
import { withinFetchTime } from "@/server/guarded-fetch";
import type { McpAccess } from "./access";
import { asFault, isAnswer, isUnknownSession } from "./faults";
import { connectOverHttp } from "./http";
import { type Link, NO_TIMEOUT } from "./link";
import { closeSessions, inSession } from "./sessions";
import { connectOverStdio } from "./stdio";
import { stdioName } from "./stdio-servers";

// This file brings in the whole client library, so import it only when a server is to be asked.

export type McpDefinition = Tool;
type McpCall = {
  runId: string;
  /** As it was listed. The 2026-07-28 revision repeats some arguments in headers, as the schema asks. */
  tool: Pick<Tool, "name" | "inputSchema">;
  input: Record<string, unknown>;
  /** Called when the request may have reached the tool, and with false once it is known how that went. */
  onDoubt?(isInDoubt: boolean): void;
};

const MAX_TOOLS = 500;
/** More links than this are a listing, and are left as links. */
const MAX_LINKS_READ = 5;

type Work<Result> = (link: Link, options: RequestOptions) => Promise<Result>;

async function ask<Result>(link: Link, limit: AbortSignal, work: Work<Result>): Promise<Result> {
  try {
    return await work(link, { signal: AbortSignal.any([limit, link.broken]), timeout: NO_TIMEOUT });
  } catch (error) {
    throw link.broken.reason ?? error;
  }
}

/** `isFresh` says that the server has forgotten the run's earlier calls. */
function withServer<Result>(
  access: McpAccess,
  runId: string,
  runSignal: AbortSignal | undefined,
  work: Work<Result>,
): Promise<{ result: Result; isFresh: boolean }> {
  const program = stdioName(access.url);
  const key = { runId, server: JSON.stringify(access), isProgram: program !== null };
  return withinFetchTime(runSignal, (signal) => {
    const connect = (): Promise<Link> =>
      program === null ? connectOverHttp(access, signal) : connectOverStdio(program, signal);
    return inSession(key, connect, signal, async (session) => {
      async function attempt(isLast: boolean): Promise<Result> {
        const link = await session.link();
        return ask(link, signal, work).catch((error) => {
          const isForgotten = link.hasState && isUnknownSession(error);
          // A server that gave no answer may still be at work, or stuck.
          if (isForgotten || !isAnswer(error)) session.drop();
          // Nothing else is ever sent again, since it may have been carried out.
          return isForgotten && !isLast ? attempt(true) : Promise.reject(error);
        });
      }
      return { result: await attempt(false), isFresh: session.takeLoss() };
    });
  }).catch((error) => Promise.reject(asFault(error, access)));
}

export async function listRemoteTools(access: McpAccess): Promise<McpDefinition[]> {
  const ownRun = randomUUID();
  const { result } = await withServer(access, ownRun, undefined, ({ client }, options) =>
    client.listTools(undefined, options),
  ).finally(() => void closeSessions(ownRun));
  const tools = new Map(result.tools.map((tool) => [tool.name, tool]));
  if (tools.size > MAX_TOOLS) {
    throw new AppError("too_large", "integrations.faults.tooManyTools", { values: { limit: MAX_TOOLS } });
  }
  return [...tools.values()];
}

/** A file that only the server can open is read while the session lasts. One that can't be read stays a link. */
async function withLinkedFiles(
  content: ContentBlock[],
  { client }: Link,
  options: RequestOptions,
): Promise<ContentBlock[]> {
  const uriOf = (block: ContentBlock): string | false =>
    block.type === "resource_link" && !/^https?:/i.test(block.uri) && block.uri;
  if (!client.getServerCapabilities()?.resources || content.filter(uriOf).length > MAX_LINKS_READ) return content;
  const blocks = content.map(async (block): Promise<ContentBlock[]> => {
    const uri = uriOf(block);
    const file = uri && (await client.readResource({ uri }, { ...options, cacheMode: "bypass" }).catch(() => null));
    return [block, ...(file ? file.contents.map((resource) => ({ type: "resource" as const, resource })) : [])];
  });
  return (await Promise.all(blocks)).flat();
}

export function callRemoteTool(
  access: McpAccess,
  { runId, tool, input, onDoubt }: McpCall,
  runSignal: AbortSignal,
): Promise<{ result: CallToolResult; isFresh: boolean }> {
  return withServer(access, runId, runSignal, async (link, options) => {
    onDoubt?.(true);
    const result = await link.client
      .callTool({ name: tool.name, arguments: input }, { ...options, toolDefinition: tool })
      .catch((error) => {
        // A gateway's 5xx says nothing of what the server behind it did.
        onDoubt?.(!isAnswer(error) || error.status >= 500);
        throw error;
      });
    return { ...result, content: await withLinkedFiles(result.content ?? [], link, options) };
  });
}
