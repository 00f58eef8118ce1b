import type { CallToolResult, ListToolsResult, MCPClient } from "@ai-sdk/mcp";
import { AppError } from "@/lib/errors";
import { cappedFetch, withinFetchTime } from "@/server/guarded-fetch";

export type McpAccess = { url: string; headers: Record<string, string> };
export type McpDefinition = ListToolsResult["tools"][number];

const MAX_TOOLS = 500;
const GOODBYE_MS = 2000;

const CREDENTIAL_NAME = /auth|key|token|secret|pass|cookie|sig/i;

/**
 * Whatever in an address or a header may be a key.
 * A short value under another name is a plain word, as in `env=production`.
 */
export function keysIn({ url, headers }: McpAccess): string[] {
  const { pathname, searchParams } = new URL(url);
  const values = [...Object.entries(headers), ...searchParams]
    .filter(([name, value]) => value.length >= (CREDENTIAL_NAME.test(name) ? 8 : 20))
    .map(([, value]) => value);
  return [...values, ...pathname.split("/").filter((segment) => segment.length >= 16)];
}

function fetchUntil(deadline: AbortSignal): typeof fetch {
  return async (url, init) => {
    // A GET opens the optional stream for a server's own messages, which a session of one call has no use for.
    if (init?.method === "GET") return new Response(null, { status: 405 });
    const signal = init?.method === "DELETE" ? AbortSignal.timeout(GOODBYE_MS) : deadline;
    // A redirect would take the headers along.
    const response = await cappedFetch(url, { ...init, signal, redirect: "manual" });
    if (response.ok) return response;
    await response.body?.cancel();
    const values = { service: new URL(String(url)).host, status: response.status };
    throw new AppError("invalid", "integrations.faults.status", { values });
  };
}

/** Each use has a session of its own, so that a run can go on from any server. */
async function inSession<Result>(
  access: McpAccess,
  runSignal: AbortSignal | undefined,
  work: (client: MCPClient, signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const { createMCPClient } = await import("@ai-sdk/mcp");
  return withinFetchTime(
    runSignal,
    (signal) =>
      new Promise<Result>((resolve, reject) => {
        const connecting = createMCPClient({
          clientName: "Carillon",
          transport: { type: "http", ...access, fetch: fetchUntil(signal) },
          initializationOptions: { signal },
          // The client reports a broken stream only here, among notices that do no harm, and would go on waiting.
          onUncaughtError: (error) => (error instanceof AppError || error instanceof TypeError) && reject(error),
        });
        connecting
          .then((client) =>
            work(client, signal)
              .then(resolve, reject)
              .finally(() => client.close()),
          )
          .catch(reject);
      }),
  );
}

export function listRemoteTools(access: McpAccess): Promise<McpDefinition[]> {
  return inSession(access, undefined, async (client, signal) => {
    const tools = new Map<string, McpDefinition>();
    let cursor: string | undefined;
    do {
      const page = await client.listTools({ params: cursor ? { cursor } : undefined, options: { signal } });
      for (const tool of page.tools) tools.set(tool.name, tool);
      if (tools.size > MAX_TOOLS) {
        throw new AppError("too_large", "integrations.faults.tooManyTools", { values: { limit: MAX_TOOLS } });
      }
      cursor = page.nextCursor;
    } while (cursor);
    return [...tools.values()];
  });
}

export function callRemoteTool(
  access: McpAccess,
  name: string,
  input: unknown,
  runSignal: AbortSignal,
): Promise<CallToolResult> {
  return inSession(access, runSignal, async (client, abortSignal) => {
    const tool = client.toolsFromDefinitions({ tools: [{ name, inputSchema: { type: "object" } }] })[name];
    return (await tool?.execute(input, { toolCallId: name, messages: [], abortSignal })) as CallToolResult;
  });
}
