import type { ReactNode } from "react";
import { TopicPane } from "@/features/conversations/ui/topics/topic-pane";

export default async function TopicPage({ params }: { params: Promise<{ topicId: string }> }): Promise<ReactNode> {
  return <TopicPane topicId={(await params).topicId} />;
}
