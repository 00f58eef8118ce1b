import { z } from "zod";
import { attachmentRefSchema } from "@/features/sandbox/schema";
import { openAttachment } from "@/features/sandbox/server/attachments/read";
import { isImage } from "@/server/documents/format";
import { runJob } from "@/server/documents/jobs";
import { readDocument, sizeProblem } from "@/server/documents/read";
import { gatherInSlices } from "@/server/slices";
import { asJson, asText } from "../results";
import { type McpTool, mcpTool } from "../tool";

export const attachmentTool: McpTool = mcpTool({
  name: "read_attachment",
  description: "Reads an attachment of the run with this id: an image, or one part of a text, PDF, XLSX or DOCX.",
  effect: "read",
  input: attachmentRefSchema.extend({ part: z.int().min(1).default(1) }),
  async run(caller, { part, ...ref }, { signal }) {
    const { attachment, content } = await openAttachment(caller, ref);
    const about = { ...attachment, download: `/api/v1/runs/${ref.id}/attachments/${encodeURIComponent(ref.name)}` };
    const tooLarge = sizeProblem(attachment.bytes);
    if (tooLarge) return asJson({ ...about, ...tooLarge });

    const bytes = await gatherInSlices(content);
    if (isImage(bytes)) {
      const image = await runJob(caller, "image", bytes, signal);
      if ("problem" in image) return asJson({ ...about, ...image });
      const mimeType = image.extension === "png" ? "image/png" : "image/jpeg";
      return [...asJson(about), { type: "image", mimeType, data: Buffer.from(image.content).toString("base64") }];
    }

    const reading = await readDocument(caller, { bytes, name: attachment.name, part }, signal);
    if ("problem" in reading) return asJson({ ...about, ...reading });
    if (!reading.part) return asJson({ ...about, parts: reading.parts, problem: `It has no part ${part}.` });
    return [...asJson({ ...about, part, parts: reading.parts }), ...asText(reading.part.text)];
  },
});
