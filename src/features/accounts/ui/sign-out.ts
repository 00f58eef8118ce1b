import { clearStored } from "@/lib/tab-storage";

export async function signOutAndReload(): Promise<void> {
  const { signOut } = await import("next-auth/react");
  await signOut({ redirect: false });
  clearStored();
  // A full load, so that nothing of this account stays in memory.
  window.location.assign("/sign-in");
}
