import { memo, type ReactNode } from "react";
import { Markdown } from "@/components/markdown";
import { filesUrl } from "@/features/sandbox/file-urls";

type AnswerProps = { text: string; conversationId: string | null; className?: string };

/** An agent's text, in which a link to a file of the conversation's sandbox gives that file. */
export const Answer = memo(function Answer({ conversationId, ...props }: AnswerProps): ReactNode {
  return <Markdown {...props} fileUrl={(path) => (conversationId ? filesUrl(conversationId, path) : "")} />;
});
