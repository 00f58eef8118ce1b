import type { OutgoingFile } from "../adapter";
import { slicesOf } from "../files";
import { JSON_TYPE } from "../http";

/** Adds `attachments` to a JSON object. It is put together by hand, since one large string would block the server. */
export async function withAttachments(json: string, files: OutgoingFile[]): Promise<string | Blob> {
  const opening = `${json.slice(0, -1)},"attachments":[`;
  if (files.length === 0) return `${opening}]}`;
  const pieces = [new Blob([opening])];
  const add = (text: string): number => pieces.push(new Blob([text]));
  for (const [index, { name, contentType, content }] of files.entries()) {
    add(`${index > 0 ? "," : ""}${JSON.stringify({ name, contentType }).slice(0, -1)},"base64":"`);
    for await (const slice of slicesOf(content)) add(slice.toString("base64"));
    add('"}');
  }
  add("]}");
  return new Blob(pieces, { type: JSON_TYPE });
}
