/** Carries an upload's name, percent-encoded. No form can send it, and no other site's script may. */
export const FILE_NAME_HEADER = "x-file-name";

export function filesUrl(conversationId: string, path?: string): string {
  const query = path === undefined ? "" : `?${new URLSearchParams({ path })}`;
  return `/api/files/${encodeURIComponent(conversationId)}${query}`;
}
