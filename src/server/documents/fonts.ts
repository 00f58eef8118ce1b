import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import emoji from "@expo-google-fonts/noto-emoji/400Regular/NotoEmoji_400Regular.ttf";
import chinese from "@expo-google-fonts/noto-sans-sc/400Regular/NotoSansSC_400Regular.ttf";
import chineseBold from "@expo-google-fonts/noto-sans-sc/600SemiBold/NotoSansSC_600SemiBold.ttf";
import { create, type Font } from "fontkit";
import mono from "geist/dist/fonts/geist-mono/GeistMono-Regular.ttf";
import sansItalic from "geist/dist/fonts/geist-sans/Geist-Italic.ttf";
import sans from "geist/dist/fonts/geist-sans/Geist-Regular.ttf";
import sansBold from "geist/dist/fonts/geist-sans/Geist-SemiBold.ttf";
import sansBoldItalic from "geist/dist/fonts/geist-sans/Geist-SemiBoldItalic.ttf";

const inDist = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

function family(normal: string, bold = normal, italics = normal, bolditalics = bold) {
  return { normal: inDist(normal), bold: inDist(bold), italics: inDist(italics), bolditalics: inDist(bolditalics) };
}

export const FONT_FILES = {
  sans: family(sans, sansBold, sansItalic, sansBoldItalic),
  mono: family(mono),
  chinese: family(chinese, chineseBold),
  emoji: family(emoji),
};

export type Family = keyof typeof FONT_FILES;
type TextRun = { text: string; family: Family };

/** Drawn for a character that no font has. */
export const PLACEHOLDER = "□";
const MOST_NAMED = 10;
/** Joiners, skin tones and marks of direction, which draw nothing by themselves. */
const INVISIBLE = /(?!\n)[\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}\p{Cc}]/gu;

const opened = new Map<string, Font>();

export function fontOf(family: Family, style: "normal" | "bold" = "normal"): Font {
  const file = FONT_FILES[family][style];
  const font = opened.get(file) ?? (create(readFileSync(file)) as Font);
  opened.set(file, font);
  return font;
}

/** Splits a text by the first font that has each character. Those that none has are added to `missing`. */
export function textRuns(text: string, missing: Set<string>, first: Family = "sans"): TextRun[] {
  const runs: TextRun[] = [];
  const families = [first, "chinese", "emoji"] as const;
  const plain = text
    .normalize()
    .replace(/[\t\u2000-\u200a\u202f]/g, " ")
    .replace(INVISIBLE, "");
  for (const character of plain) {
    const code = character.codePointAt(0) ?? 0;
    const found = character === "\n" ? first : families.find((name) => fontOf(name).hasGlyphForCodePoint(code));
    if (!found) missing.add(character);
    const run: TextRun = found ? { text: character, family: found } : { text: PLACEHOLDER, family: "chinese" };
    const last = runs.at(-1);
    if (last?.family === run.family) last.text += run.text;
    else runs.push(run);
  }
  return runs;
}

export function notesOnMissing(missing: Set<string>): string[] {
  if (missing.size === 0) return [];
  const named = [...missing].slice(0, MOST_NAMED).join(" ") + (missing.size > MOST_NAMED ? " …" : "");
  return [
    `The fonts lack these characters, so each is drawn as ${PLACEHOLDER}: ${named}. They have Latin, Cyrillic, Chinese, Japanese and emoji.`,
  ];
}
