// What the words around a date say about it. All of these take tidied text.

const WEEKDAY = "(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?";
const CHINESE_WEEKDAY = "(?:周|星期|礼拜)[一二三四五六日天]";

/** A weekday in brackets, or one that is joined to a date. "Good Friday" is neither. */
const WEEKDAY_ASIDE = new RegExp(
  [
    ` ?\\((?:(?:农历[^()]{0,12})?${CHINESE_WEEKDAY}|${WEEKDAY})\\)`,
    `(?<=\\d[日号]?) ?(?:${CHINESE_WEEKDAY}(?!然)|${WEEKDAY}(?= ?(?:[-~]|to) ?\\d))`,
    `(?<=^|[-,~|] ?|[^\\d]: ?|\\b(?:to|through|until|and|from|between) )${WEEKDAY}\\.?,? (?=\\d|[a-z]{3,9}\\.? \\d)`,
  ].join("|"),
  "gi",
);
const LUNAR_ASIDE = / ?\(农历[^()]{0,12}\)/g;
const WEEKDAY_NAMES = [/sun|[日天]$/i, /mon|一$/i, /tue|二$/i, /wed|三$/i, /thu|四$/i, /fri|五$/i, /sat|六$/i];

/** A line without the weekdays that it gives for its dates, and those weekdays, with Sunday as 0. */
export function takeWeekdays(typed: string): { line: string; weekdays: number[] } {
  const weekdays = (typed.match(WEEKDAY_ASIDE) ?? []).map((aside) =>
    WEEKDAY_NAMES.findIndex((name) => name.test(aside.replace(")", ""))),
  );
  return { line: typed.replace(WEEKDAY_ASIDE, "").replace(LUNAR_ASIDE, ""), weekdays };
}

const SAYS_WORKED =
  /(?<!(?:不|不用|不必|不需要?|无需|停止|暂停))(?:上班(?!族)|补班|补上)|(?<![非个])工作日$|不放假|不休息|^班$|(?:^|[(,:] ?|\b(?:is an?|are|normal|regular) )(?:make-?up(?: work(?:ing)?)? ?days?(?! off)|work(?:ing)? ?days?\)?$|(?:we )?work(?:ed|ing)?(?: on)?$|(?:office )?open(?: as usual)?$|not a holiday)/i;
const SAYS_OFF = /放假|休假|休息|补休|不上班|^休$|^off$|^closed$|\b(?:days? off|office (?:is )?closed|non-working)\b/i;

/** Whether the words say that their days are worked. Undefined if they don't say. */
export function saysWorked(words: string): boolean | undefined {
  if (SAYS_WORKED.test(words)) return true;
  return SAYS_OFF.test(words) ? false : undefined;
}

/** Words before a date that make it one end of something longer, or one of many. */
const OPENS_BEFORE =
  /(?:\b(?:from|since|until|till|through|before|after|starting|beginning|between|week (?:of|commencing)|w\/c)(?: on| the)?|[从自至到]|截止)$|\b(?:every|each)\b|每[周年月]/i;
const OPENS_AFTER =
  /^(?:(?:onwards?|and (?:after|later)|until further|until the end|to the end|every|each|weekly|monthly|yearly|annually)\b(?: ?$| (?:notice|of|year|month|week)|(?<=every|each))|起|以后|之后|以前|之前|[至到]|~$|每[周年月])/i;

export function isOpenEnded(before: string, after: string): boolean {
  return OPENS_BEFORE.test(before) || OPENS_AFTER.test(after);
}

/** Words that take days out of a line, or that set one date against another. */
export const EXCEPTION =
  /\b(?:except|excl(?:uding)?|apart from|but|not|without|instead|in lieu|moved|postponed|or|observed|back|return(?:ing)?|re-?open(?:s|ing)?|resumes?)\b|除(?!夕)|不含|不包括|改[为到至]|调至|或|开工|复工|返岗|恢复/i;

/** Words by which a line's dates don't mean what they would alone. */
export const UNDOES_DATES = /\b(?:except|excluding|exclusive)\b|^\(?cancell?ed\)?$|^not$|除外|不含|已取消|^[农阴]历/i;

const NUMBER_WORDS = "one two three four five six seven eight nine ten".split(" ");
const CHINESE_NUMBERS = "一二三四五六七八九十";
export const STATED_LENGTH = new RegExp(
  `(?:\\bfor )?\\b(?<count>\\d+|${NUMBER_WORDS.join("|")}) (?:days|(?<weeks>weeks?)(?!-))\\b|(?:共计?)? ?(?<![第\\d])(?<chinese>\\d+|[两${CHINESE_NUMBERS}]) ?天`,
  "i",
);

/** The number of days that the words give, as in "3 days" or "共7天". */
export function statedLength(words: string): number | undefined {
  const { count, weeks, chinese } = STATED_LENGTH.exec(words)?.groups ?? {};
  const number = (count ?? chinese)?.toLowerCase().replace("两", "二");
  if (!number) return undefined;
  const value = Number(number) || Math.max(NUMBER_WORDS.indexOf(number), CHINESE_NUMBERS.indexOf(number)) + 1;
  return weeks ? value * 7 : value;
}

/** The first row of a pasted table, or a rule or a fence around it. */
export function isTableHead(line: string): boolean {
  if (/^(?:[ ,;|:"-]*|```\w*)$/.test(line)) return true;
  return !/\d/.test(line) && line.split(/[,;|]/).some((cell) => /^[ "]*(?:dates?|日期)[ "]*$/i.test(cell));
}
