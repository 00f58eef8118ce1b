import type { ReactNode } from "react";
import { requireViewer } from "@/api/require-viewer";
import { ProfileSettings } from "@/features/accounts/ui/profile-settings";

export default async function ProfilePage(): Promise<ReactNode> {
  const { name, email, locale } = await requireViewer();
  return <ProfileSettings name={name} email={email} locale={locale} />;
}
