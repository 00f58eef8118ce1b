import { fontOf, textRuns } from "../fonts";

// Text is measured and drawn here, as outlines, so that a chart looks the same whatever fonts the machine has.

type TextStyle = { size: number; isBold?: boolean };

const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"' };
const SHIFTS: Record<string, number> = { middle: 0.5, end: 1 };
/** Between words, after a dash or a slash, and between Chinese characters. */
const BREAKS = /(?<=[\s/_-])|(?<=[\p{Script=Han}，。、：])(?![，。、：）])/u;

export const isBoldWeight = (weight: unknown): boolean => weight === "bold" || Number(weight) >= 500;

function layOut(text: string, { size, isBold }: TextStyle, missing = new Set<string>()) {
  let width = 0;
  const glyphs = textRuns(text.replaceAll("\n", " "), missing).flatMap((run) => {
    const font = fontOf(run.family, isBold ? "bold" : "normal");
    const scale = size / font.unitsPerEm;
    const { glyphs: shaped, positions } = font.layout(run.text);
    return shaped.map((glyph, place) => {
      const { xAdvance = 0, xOffset = 0, yOffset = 0 } = positions[place] ?? {};
      const placed = { glyph, scale, x: width + xOffset * scale, y: -yOffset * scale };
      width += xAdvance * scale;
      return placed;
    });
  });
  return { glyphs, width };
}

export const widthOf = (text: string, style: TextStyle): number => layOut(text, style).width;

/** A word that is wider than `width` has a line to itself. */
export function wrap(text: string, width: number, style: TextStyle): string[] {
  const lines: string[] = [];
  for (const word of text.split(BREAKS)) {
    const longer = lines.at(-1) + word;
    if (lines.length > 0 && widthOf(longer.trimEnd(), style) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines.map((line) => line.trimEnd());
}

/** Reads only the SVG that Vega writes, in which each line after a text's first is a tspan with a `dy`. */
export function withTextAsOutlines(svg: string, missing: Set<string>): string {
  return svg.replace(/<text( [^>]*[^/])>(.*?)<\/text>/gs, (_, attributes: string, content: string) => {
    const attribute = (name: string): string => new RegExp(` ${name}="([^"]*)"`).exec(attributes)?.[1] ?? "";
    const style = { size: Number.parseFloat(attribute("font-size")), isBold: isBoldWeight(attribute("font-weight")) };
    const lineHeight = Number(/<tspan[^>]* dy="([\d.]+)/.exec(content)?.[1] ?? 0);
    const outlines = content.split(/(?<!^)<tspan[^>]*>/).flatMap((line, place) => {
      const text = line.replace(/<[^>]*>/g, "").replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity);
      const { glyphs, width } = layOut(text, style, missing);
      const left = -width * (SHIFTS[attribute("text-anchor")] ?? 0);
      return glyphs.map(({ glyph, scale, x, y }) =>
        glyph.path.transform(scale, 0, 0, -scale, left + x, y + place * lineHeight).toSVG(),
      );
    });
    return `<path${attributes} d="${outlines.join("")}"/>`;
  });
}
