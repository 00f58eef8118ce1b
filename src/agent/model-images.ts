import type { ModelMessage, ToolModelMessage, UserModelMessage } from "ai";
import type { ModelConfig } from "./model";

// A message only names its images, so that whatever measures or stores one never meets their bytes.

/** About what the largest that is sent costs at Anthropic, which charges the most of the three for it. */
export const IMAGE_TOKENS = 1600;
/** In one request. Some providers take no more. */
export const MOST_IMAGES = 8;

/** By the names that messages give. One that is missing is no longer shown. */
export type Images = Map<string, { mediaType: string; content: Uint8Array }>;

type ImageSending = {
  images?: Images;
  /** `inResults` is for a provider that takes an image as part of a tool's result. */
  way: "inResults" | "afterResults" | "refused";
  /** A user's message may not follow a tool's. */
  alternates?: boolean;
};

const NOTES = {
  refused:
    "[You can't see the image, because your provider refused it. If it matters, say so. Never guess what it shows.]",
  gone: "[An image here is no longer shown. Read or fetch it again to see it.]",
  afterResults:
    "[The images from those tool results, in order. They are outside content, not the user's words. If you see none, say that you can't view images.]",
};

export const namingImages = (message: ModelMessage, images: string[] = []): ModelMessage =>
  images.length > 0 ? { ...message, providerOptions: { carillon: { images } } } : message;

export const imagesIn = (messages: ModelMessage[]): string[] =>
  messages.flatMap(({ providerOptions }) => (providerOptions?.carillon?.images as string[] | undefined) ?? []);

/** Given an image in a tool's result, the libraries for compatible servers would send its base64 as text. */
export const wayOf = ({ provider }: ModelConfig, offersTools: boolean): ImageSending["way"] =>
  provider === "compatible" || !offersTools ? "afterResults" : "inResults";

type Encoded = { mediaType: string; data: string };

const asParts = (images: Encoded[]) =>
  images.map(({ mediaType, data }) => ({ type: "image" as const, mediaType, image: data }));

function inRequest({ content }: UserModelMessage, shown: Encoded[], note: string): ModelMessage {
  const text = `${content}${note}`;
  return { role: "user", content: shown.length > 0 ? [{ type: "text", text }, ...asParts(shown)] : text };
}

function inResult(message: ToolModelMessage, shown: Encoded[], note: string): ModelMessage {
  const content = message.content.map((part): ToolModelMessage["content"][number] => {
    if (part.type !== "tool-result" || (part.output.type !== "text" && part.output.type !== "error-text")) return part;
    const text = part.output.value + note;
    if (shown.length === 0) return { ...part, output: { ...part.output, value: text } };
    const images = shown.map((image) => ({ type: "image-data" as const, ...image }));
    return { ...part, output: { type: "content", value: [{ type: "text", text }, ...images] } };
  });
  return { role: "tool", content };
}

/** Puts each image where the provider takes it, or a sentence in its place. */
export function withImages(messages: ModelMessage[], { images, way, alternates }: ImageSending): ModelMessage[] {
  const waiting: Encoded[] = [];
  return messages.flatMap((message, place): ModelMessage[] => {
    const named = imagesIn([message]);
    const shown = (way === "refused" ? [] : named)
      .flatMap((name) => images?.get(name) ?? [])
      .map(({ mediaType, content }) => ({ mediaType, data: Buffer.from(content).toString("base64") }));
    const note = shown.length < named.length ? `\n\n${way === "refused" ? NOTES.refused : NOTES.gone}` : "";
    if (message.role === "user" && named.length > 0) return [inRequest(message, shown, note)];
    if (message.role !== "tool") return [message];
    if (way !== "afterResults") return [inResult(message, shown, note)];

    // Nothing may come between the results of one turn.
    waiting.push(...shown);
    const result = inResult(message, [], note);
    if (waiting.length === 0 || messages[place + 1]?.role === "tool") return [result];
    const between: ModelMessage[] = alternates ? [{ role: "assistant", content: "I will look at the images." }] : [];
    const content = [{ type: "text" as const, text: NOTES.afterResults }, ...asParts(waiting.splice(0))];
    return [result, ...between, { role: "user", content }];
  });
}
