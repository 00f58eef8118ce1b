import type { ReactNode } from "react";
import { TopicList } from "@/features/conversations/ui/topics/topic-list";

export default function TopicsLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <>
      <TopicList />
      {children}
    </>
  );
}
