import { redirect } from "next/navigation";
import { currentViewer } from "@/api/session";
import { refusalIn, type SignInRefusal, safePath } from "@/features/accounts/rules";

export type SignedOutProps = { searchParams: Promise<{ next?: unknown; error?: unknown }> };

/** Reads a signed-out page's address. Someone who is signed in goes straight on. */
export async function requireSignedOut({
  searchParams,
}: SignedOutProps): Promise<{ next: string; refusal?: SignInRefusal }> {
  const query = await searchParams;
  const next = safePath(query.next);
  if (await currentViewer()) redirect(next);
  return { next, refusal: refusalIn(query.error) };
}
