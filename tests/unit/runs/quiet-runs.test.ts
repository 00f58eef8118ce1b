import fc from "fast-check";
import { expect, it } from "vitest";
import { isBlankChecklist } from "@/features/heartbeat/checklist";
import { foldQuiet } from "@/features/runs/fold-quiet";

it.each([
  "",
  "\uFEFF# Checklist\r\n\r\n## Later\r\n",
  "<!-- Add things\n- such as this\n-->",
  "Checklist\n=========\n\n- [ ]\n* \n1.\n---",
  "＃ 清单\n\u3000",
  "```markdown\n# Keep this empty to skip the beat\n<!-- Add things below -->\n```",
  "# Checklist\r\n~~~\r\n# nothing yet\r\n~~~\r\n",
  '---\nsummary: "A template"\nread_when:\n  - Setting up\n---\n\n# Checklist\n',
  "[//]: # (Add things below)\n>\n\u200B",
  "<!-- never closed\nCheck mail",
])("finds nothing to do in %j", (checklist) => {
  expect(isBlankChecklist(checklist)).toBe(true);
});

it.each([
  "Check mail",
  "# Daily\n- [ ] Check mail",
  "#urgent mail",
  "<!-- a -->查邮件<!-- b -->",
  "- Check mail\n---",
  "```\nCheck mail\n```",
  "```check mail```",
  "> Check mail",
  "---\nMail: check it\nDisk: too\n---",
])("finds something to do in %j", (checklist) => {
  expect(isBlankChecklist(checklist)).toBe(false);
});

it("folds exactly the stretches of three quiet runs or more, and loses or moves none", () => {
  fc.assert(
    fc.property(fc.array(fc.boolean()), (flags) => {
      const runs = flags.map((quiet, place) => ({ quiet, place }));
      const groups = foldQuiet(runs);
      expect(groups.flat()).toEqual(runs);
      const drawn = groups.map((group) => (group.length > 1 ? "F" : group[0].quiet ? "q" : "r")).join("");
      const plain = flags.map((quiet) => (quiet ? "q" : "r")).join("");
      expect(drawn).toBe(plain.replace(/q{3,}/g, "F"));
    }),
    { seed: 7 },
  );
});
