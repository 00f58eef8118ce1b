import fc from "fast-check";
import { strToU8 } from "fflate";
import { getCommandNames } from "just-bash";
import { describe, expect, it } from "vitest";
import { cleanPath } from "@/features/skills/folder";
import { readSkillAside } from "@/features/skills/server/in-thread";
import { SHELL_COMMANDS } from "@/features/skills/server/programs";
import { readSkill } from "@/features/skills/server/read-skill";
import { unzipSkill } from "@/features/skills/server/zip";
import { AppError } from "@/lib/errors";
import { resolvePath } from "@/lib/file-links";
import { skillText, zipOf } from "../../support/skills";

const read = (files: Record<string, string | Buffer>) =>
  readSkill(
    Object.entries(files).map(([path, content]) => ({ path, content: Buffer.from(content) })),
    "en",
  );
const causeOf = async (work: () => unknown) => {
  try {
    await work();
  } catch (error) {
    return error instanceof AppError ? error.key.replace("skills.errors.", "") : error;
  }
};

it("reads a large skill alike in another thread", async () => {
  const files = { "SKILL.md": skillText("report", "Reports", "Run it"), "run.sh": "ffmpeg -i a\n".repeat(500) };
  const given = Object.entries(files).map(([path, text]) => ({ path, content: Buffer.from(text) }));
  expect(await readSkillAside(given, "en")).toStrictEqual(read(files));
});

describe("SKILL.md", () => {
  const description = "Use when: someone posts in #sales";
  const clean = skillText("weekly-report", `"${description}"`, "Step one\nStep two");

  it.each([
    ["a mark and Windows line ends", `\ufeff${clean.replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le")],
    ["blank lines first, and spaces after the dashes", `\n\n${clean.replaceAll("---", "--- ")}`],
    ["an unquoted colon and hash", clean.replaceAll('"', "")],
    ["a folded block", clean.replace(/".*"/, ">-\n  Use when: someone\n  posts in #sales")],
    ["a second line", clean.replace(/".*"/, "Use when: someone\n\tposts in #sales")],
    ["a title for a name", clean.replace("name: weekly-report", "Name: Weekly Report")],
    ["a Chinese colon", clean.replace("name: ", "name：")],
    ["other fields", clean.replace("name:", "allowed-tools: Bash(git:*) Read\nmetadata:\n  version: 1.0\nname:")],
  ])("is read the same with %s", (_how, text) => {
    const skill = read({ "SKILL.md": text });
    expect(skill).toMatchObject({ name: "weekly-report", description, instructions: "Step one\nStep two" });
  });

  it("takes its folder's name if it has none, and leaves clutter out", () => {
    const skill = read({
      "repo/README.md": "",
      "repo/周报 Helper/skill.md": "---\ndescription: 写周报\n---",
      "repo/周报 Helper/.env": "KEY=1",
      "repo/周报 Helper\\examples\\SKILL.md": "",
      "__MACOSX/._repo": "",
    });
    expect(skill.name).toBe("周报-helper");
    expect(skill.files.map(({ path }) => path)).toEqual(["SKILL.md", "examples/SKILL.md"]);
  });

  it.each([
    ["noMainFile", { "README.md": clean }],
    ["severalSkills", { "a/SKILL.md": clean, "b/SKILL.md": clean }],
    ["noFrontMatter", { "SKILL.md": "# Report" }],
    ["badFrontMatter", { "SKILL.md": "---\nname: a\nmetadata: [\n---" }],
    ["noDescription", { "SKILL.md": "---\nname: a\ndescription:\n---" }],
    ["noName", { "SKILL.md": "---\nname:\ndescription: A\n---" }],
    ["nameTooLong", { "SKILL.md": skillText("a".repeat(65)) }],
    ["notText", { "SKILL.md": Buffer.from([0xc4, 0xe3]) }],
    ["pathTwice", { "SKILL.md": clean, a: "", "a/b": "" }],
  ])("is refused as %s", async (cause, files) => {
    expect(await causeOf(() => read(files))).toBe(cause);
  });
});

describe("missing programs", () => {
  const missing = (body: string, others = {}, fields = "") =>
    read({ "SKILL.md": skillText("a", `A\n${fields}`, body), ...others }).missingPrograms;

  it("are found in commands, scripts and the front matter", () => {
    expect(missing("```bash\ncat a | pandoc -o b && pip install c\n```")).toEqual(["pandoc", "python"]);
    expect(missing("", { "scripts/a.mjs": "", "scripts/b.sh": "x=$(curl -s a)" })).toEqual(["curl", "node"]);
    const fields = 'compatibility: Requires git and jq\nmetadata: {"qwenpaw": {"requires": {"bins": ["himalaya"]}}}';
    expect(missing("", {}, fields)).toEqual(["git", "himalaya"]);
  });

  it("are not found in what the shell has, in text or in templates", () => {
    const script = "# run this\ntidy() { sort; }\njq '\n  keys\n' a | tidy\ncat <<EOF\nhello there\nEOF";
    expect(missing(`Ask the git team.\n\`\`\`sh\n${script}\n\`\`\``, { "templates/a.js": "" })).toEqual([]);
    expect([...SHELL_COMMANDS].sort()).toEqual([...getCommandNames(), "iconv"].sort());
  });
});

describe("a zip", () => {
  const main = { "a/SKILL.md": skillText("a") };
  /** Changes the directory's record of the last file. */
  function altered(files: object, change: (record: Buffer) => void) {
    const zip = zipOf({ ...main, ...files });
    change(zip.subarray(zip.lastIndexOf("PK\x01\x02", undefined, "latin1")));
    return zip;
  }

  it("keeps bytes, and reads a name that Chinese Windows wrote", async () => {
    const bytes = new Uint8Array([0, 255, 128]);
    const zip = altered({ "a/none": "", "a/": new Uint8Array(), "a/xxxx": [bytes, { level: 0 }] }, (record) =>
      record.set([0xc4, 0xe3, 0xba, 0xc3], 48),
    );
    expect((await unzipSkill(zip)).slice(1)).toEqual([
      { path: "a/none", content: Buffer.alloc(0) },
      { path: "a/你好", content: Buffer.from(bytes) },
    ]);
  });

  it.each([
    ["pathEscapes", () => zipOf({ ...main, "a/../../b": "" })],
    ["pathEscapes", () => zipOf({ ...main, "..\\b": "" })],
    ["pathEscapes", () => zipOf({ ...main, "/b": "" })],
    ["pathOdd", () => zipOf({ ...main, "a/b\nc": "" })],
    ["pathTwice", () => zipOf({ ...main, "a/./SKILL.md": "" })],
    ["link", () => zipOf({ ...main, "a/b": [strToU8("../c"), { os: 3, attrs: 0o120777 * 2 ** 16 }] })],
    ["tooLarge", () => zipOf({ ...main, "a/b": new Uint8Array(10 * 2 ** 20) })],
    [
      "tooManyFiles",
      () => zipOf({ ...main, ...Object.fromEntries([...Array(500).keys()].map((n) => [`a/${n}`, ""])) }),
    ],
    ["encrypted", () => altered({}, (record) => record.writeUInt16LE(1, 8))],
    ["badZip", () => altered({ "a/b": new Uint8Array(500_000) }, (record) => record.writeUInt32LE(10, 24))],
    ["badZip", () => altered({}, (record) => record.writeUInt32LE(1, 16))],
    ["badZip", () => Buffer.from("Not a zip")],
  ])("is refused as %s", async (cause, make) => {
    expect(await causeOf(() => unzipSkill(make()))).toBe(cause);
  });

  it("gives its true content or a refusal, whichever byte is damaged", async () => {
    const zip = zipOf(main);
    for (const place of zip.keys()) {
      const damaged = Buffer.from(zip).fill(zip[place] ^ 0x55, place, place + 1);
      await unzipSkill(damaged).then(
        ([{ content }]) => expect(content.toString()).toBe(main["a/SKILL.md"]),
        (error) => expect(error).toBeInstanceOf(AppError),
      );
    }
  });

  it("has no path that resolves outside its folder", async () => {
    const paths = fc.array(fc.constantFrom("..", ".", "/", "\\", "a", "~", "C:", "\0", " ")).map((all) => all.join(""));
    const staysInside = async (typed: string) =>
      (await causeOf(() => cleanPath(typed))) !== undefined ||
      resolvePath(`skill/${cleanPath(typed)}`) === `skill/${cleanPath(typed)}`;
    await fc.assert(fc.asyncProperty(paths, staysInside), { seed: 1, numRuns: 500 });
  });
});
