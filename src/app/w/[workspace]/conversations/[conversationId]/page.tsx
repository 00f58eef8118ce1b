import type { ReactNode } from "react";
import { ChatPane } from "@/features/conversations/ui/chat/chat-pane";

type Props = { params: Promise<{ conversationId: string }> };

export default async function ConversationPage({ params }: Props): Promise<ReactNode> {
  return <ChatPane conversationId={(await params).conversationId} />;
}
