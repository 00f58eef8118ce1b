// What people type in a chat service to answer a request.

/** `show` asks for the details in private. */
export type Intent =
  | { kind: "approve" | "show" }
  | { kind: "deny"; reason?: string }
  | { kind: "answer"; text: string }
  | { kind: "choose"; place: number };

type RequestCommand = { verb: "approve" | "deny" | "answer" | "show"; code?: string; rest: string };

const COMMAND = /^[/／](approve|deny|answer|show)(?![a-z])[\s:：,，]*(.*)$/isu;
const CODE = /^[#＃]?([\d０-９]{4})(?:[\s:：,，.。]+(.*))?$/su;
const YES = /^(approved?|allow|yes|y|ok(ay)?|同意|批准|通过|允许|可以|好的?|是|👍|✅)[\s.!。！]*$/iu;
const SHOW = /^(show( me)?|details|查看|详情)[\s.!。！]*$/iu;
// "no" needs its comma, or "no problem" would be a denial.
const NO =
  /^(?:(?:deny|denied|reject(?:ed)?)(?![a-z])|拒绝|驳回|不同意|不批准|(?:no|n|不行?|否|👎|❌)(?=$|\s*[,.!:;，。！：；]))[\s,.!:;，。！：；]*(.*)$/isu;

/** Tells apart the requests that are open in one chat. It is no secret: only a member who may decide can use it. */
export function codeOf(approvalId: string): string {
  return String(1000 + (Number.parseInt(approvalId.slice(-8), 16) % 9000));
}

export function requestCommandIn(text: string): RequestCommand | null {
  const [, word, typed = ""] = COMMAND.exec(text.trim()) ?? [];
  if (!word) return null;
  const verb = word.toLowerCase() as RequestCommand["verb"];
  const [, code, rest = ""] = CODE.exec(typed) ?? [];
  // A number alone after `/answer` is the answer.
  return code && (rest || verb !== "answer") ? { verb, code: code.normalize("NFKC"), rest } : { verb, rest: typed };
}

/** Null if it is unclear. A yes with a condition is, since the call can only be made as it stands. */
export function intentOf({ verb, rest }: Pick<RequestCommand, "verb" | "rest">, isQuestion: boolean): Intent | null {
  if (verb === "deny") return { kind: "deny", reason: rest || undefined };
  if (verb === "show") return { kind: "show" };
  if (verb === "answer") return isQuestion && rest ? { kind: "answer", text: rest } : null;
  return isQuestion || /[\p{L}\p{N}]/u.test(rest) ? null : { kind: "approve" };
}

/** For a reply to the request's own message, which needs no command. */
export function intentOfReply(text: string, isQuestion: boolean): Intent | null {
  const typed = text.trim();
  if (isQuestion) return typed ? { kind: "answer", text: typed } : null;
  if (YES.test(typed)) return { kind: "approve" };
  if (SHOW.test(typed)) return { kind: "show" };
  const denial = NO.exec(typed);
  return denial && { kind: "deny", reason: denial[1] || undefined };
}

/** By a button's `value`. */
export function intentOfButton(value: string): Intent | null {
  if (value === "approve" || value === "deny" || value === "show") return { kind: value };
  return /^\d{1,2}$/.test(value) ? { kind: "choose", place: Number(value) } : null;
}
