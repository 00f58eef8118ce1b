import type { Caller } from "@/access/caller";
import type { ById } from "@/lib/schemas";
import { IDEMPOTENCY_HEADER, once } from "@/server/idempotency";
import { type JsonRoute, type Route, rawRoute } from "./route";

export const REPLAYED_HEADER = "Idempotent-Replayed";

type Services<Input, Output> = {
  service: (caller: Caller, input: Input) => Promise<Output>;
  /**
   * Answers a repeat, given what the service reported to `caller.onMade`. Without it, a repeat gets the first answer.
   */
  repeat?(caller: Caller, made: ById): Promise<Output>;
};

/** A POST that makes something, and makes it only once for each `Idempotency-Key`. */
export function idempotentRoute<Input, Output>(
  path: string,
  { service, repeat, ...described }: JsonRoute<Input, Output> & NoInfer<Services<Input, Output>>,
): Route {
  return rawRoute("POST", path, {
    ...described,
    takesIdempotencyKey: true,
    async respond({ caller, input, request }) {
      const { workspaceId, userId } = caller;
      const key = request.headers.get(IDEMPOTENCY_HEADER);
      // Parsing has put the fields in the schema's order, so the caller's order and spacing don't count.
      // Settings can hold a password, so the key salts their hash.
      const asked = repeat ? [described.name, input] : [described.name, input, key?.replaceAll('"', "")];
      const attempt = { key, workspaceId, holder: userId, request: asked };
      const answer = await once(
        attempt,
        (onMade) => service({ ...caller, onMade }, input),
        repeat && ((made) => repeat(caller, made)),
      );
      return idempotentResponse(answer, described.status);
    },
  });
}

export function idempotentResponse(
  { result, isRepeat }: { result: unknown; isRepeat: boolean },
  status = 200,
): Response {
  return Response.json(result, { status, headers: isRepeat ? { [REPLAYED_HEADER]: "true" } : {} });
}
