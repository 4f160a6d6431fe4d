const WESTERN = "windows-1252";

/** `words` finds runs of the script, and `common` holds its most frequent characters. Under `fewest` prove nothing. */
type Script = { encodings: string[]; words: RegExp; common: RegExp; wide?: true; fewest?: number };

const alphabet = (letters: string): RegExp =>
  new RegExp(`(?<![a-zA-Z${letters}])[${letters}]{2,}(?![a-zA-Z${letters}])`, "g");
const HAN = /[\u3000-\u30ff\u4e00-\u9fff\uff01-\uff5e]{2,}/g;

// Statistical detectors need paragraphs. These few frequent characters also settle a short list of names.
const SCRIPTS: Script[] = [
  {
    encodings: ["windows-1251", "koi8-u", "ibm866", "iso-8859-5"],
    words: alphabet("а-яА-ЯёЁіІїЇєЄґҐўјљњћђ"),
    common: /[оеаинтсрвлкмі]/i,
    fewest: 4,
  },
  { encodings: ["windows-1253", "iso-8859-7"], words: alphabet("Ά-ώ"), common: /[αάοόιίεέτσςνηρ]/i },
  { encodings: ["windows-1255"], words: alphabet("א-ת"), common: /[יוהלארתמבשםןך]/ },
  { encodings: ["windows-1256"], words: alphabet("ء-يپچژکگ"), common: /[اليمونرتبةع]/ },
  { encodings: ["windows-874"], words: /[ก-๎]{4,}/g, common: /[านรอกเงมย่้ั]/ },
  {
    encodings: ["shift_jis", "euc-jp"],
    words: HAN,
    common: /[、。ぁ-ー日本人名前年月大中東京田山川藤佐木住所氏社会円品価格数量番号都市区]/,
    wide: true,
  },
  {
    encodings: ["gb18030", "big5"],
    words: HAN,
    common:
      /[，。、：的一是不了在人有我他这這个個们們中来來上大为為和国國地到以说說时時要就出会會可也你对對生能而子那得于下自之年过发發后作里用道行所家成方多经經法学學如都同现現当起看定天分好小部其主理心本前开開文名姓市京北海城王李张張三数數量价價格品日期号號公司电電世界]/,
    wide: true,
  },
  {
    encodings: ["euc-kr"],
    words: /[가-힣]{2,}/g,
    common:
      /[이다는의에을를하가고지한로서기은사도리자대어시인수나정아일적니있그부해것들으구상주전보제라장국성요안세습입동원과만김박최영름울산명번호]/,
    wide: true,
  },
];

const WESTERN_ALPHABETS = [
  "àâçéèêëîïôùûüœ",
  "äöüßé",
  "áéíóúñü",
  "áàâãçéêíóôõú",
  "àèéìòù",
  "æøåé",
  "åäöéšž",
  "áðéíóúýþæö",
  "àçèéíïòóúü",
];
const CENTRAL = ["áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "ąćęłńóśźż", "áéíóöőúüű", "čćđšž", "ăâîşţ"];
const OTHER_LATIN: [string, string[]][] = [
  ["windows-1250", CENTRAL],
  ["iso-8859-2", CENTRAL],
  ["windows-1254", ["çğıİöşüâ"]],
  ["windows-1257", ["ąčęėįšųūž", "āčēģīķļņšūž"]],
  ["macintosh", WESTERN_ALPHABETS],
];

const decode = (bytes: Buffer, encoding: string): string => new TextDecoder(encoding as Bun.Encoding).decode(bytes);
const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** From 0 to 1: how much of the text outside ASCII reads as words of the script. */
function scriptScore(text: string, script: Script): number {
  if (count(text, /\uFFFD/g) > text.length / 10_000) return 0;
  let score = 0;
  for (const [word] of text.matchAll(script.words)) {
    if (/\p{Ll}\p{Lu}|[ךםןףץς]./u.test(word)) continue;
    const weight = /^\p{Lu}+$/u.test(word) ? 0.9 : 1;
    for (const character of word) score += weight * (script.common.test(character) ? 1 : script.wide ? 0.6 : 0.3);
  }
  const total = count(text, /[^\0-\x7f\u00a0«»–—‘’“”„…№]/g);
  return total < (script.fewest ?? (script.wide ? 2 : 10)) ? 0 : score / total;
}

/** Control codes, signs inside words and capitals after small letters: what a wrong code page makes of letters. */
function garbled(text: string): number {
  const inWord =
    /\p{L}[¡-¬¯±¶¸»-¿†‡‰‹›ˆ˜ˇ˘˛˝÷]\p{L}|\p{L}[³¹]\p{L}|[£¥³¹]\p{Ll}{2}|\p{Ll}[\u00c0-\u00d6\u00d8-\u00deŒŠŽŸ]/gu;
  return count(text, /[\x80-\x9f\uFFFD]/g) + count(text, inWord);
}

/** How many accented letters the best-fitting language lacks. */
function foreign(text: string, alphabets: string[]): number {
  const letters = text.match(/(?![\0-\xbf])\p{L}/gu) ?? [];
  const lacking = (known: string): number =>
    letters.filter((letter) => !known.includes(letter) && !known.includes(letter.toLowerCase())).length;
  return Math.min(...alphabets.map(lacking));
}

/** Letters in places where no Western language has them, such as Czech ř and ě read as ø and ì. */
const UNWESTERN =
  /ø[íáei]|[bdmnptv]ì\p{L}|è[íáeikn](?![eo])|ù[a-zž]|ý[a-zþ]|[aeiou]ð[iýu]|æ[ ,.]|õ(?!e)|[ãº]\p{Ll}{3}/gu;

async function latinEncoding(sample: Buffer): Promise<string> {
  const western = decode(sample, WESTERN);
  const broken = garbled(western);
  const mixed = foreign(western, WESTERN_ALPHABETS);
  if (broken + mixed === 0) return WESTERN;
  const { analyse } = await import("chardet");
  const guess = analyse(sample).find(({ name }) => /^(windows-125|ISO-8859)/.test(name));
  // A list of names mixes Western languages, so a mixture alone is no evidence.
  const suspect =
    count(western, UNWESTERN) >= Math.max(2, mixed / 4) || (mixed >= 4 && /125[04]|8859-[29]/.test(guess?.name ?? ""));
  const letters = count(western, /[^\0-\x7f]/g);
  if (broken <= letters / 50 && !suspect) return WESTERN;
  let best = { encoding: WESTERN, faults: 2 * broken + mixed };
  for (const [encoding, alphabets] of OTHER_LATIN) {
    const text = decode(sample, encoding);
    const faults = 2 * garbled(text) + foreign(text, alphabets) + count(text, /\p{L}[^\0-\x7f\p{L}’–—\u00a0]\p{L}/gu);
    const complete = count(text, /(?![\0-\x7f])\p{L}/gu) >= count(western, /(?![\0-\xbf])\p{L}/gu);
    if (complete && faults < best.faults && faults <= letters / 8) best = { encoding, faults };
  }
  return best.encoding;
}

/** How well the bytes read as a script other than Latin in each encoding, from 0 to 1, the best first. */
export function scriptScores(sample: Buffer): { encoding: string; score: number }[] {
  const scores = SCRIPTS.flatMap((script) =>
    script.encodings.map((encoding) => ({ encoding, score: scriptScore(decode(sample, encoding), script) })),
  );
  return scores.sort((first, second) => second.score - first.score);
}

/** How many things in a short text, such as a file's name, speak against its being in one language of the region. */
export function latinFaults(text: string, region: "western" | "central"): number {
  const signs = count(text, /[^\0-\x7f\p{L}’–—°€§]|[ªºµ]/gu);
  const capitalsInWords = count(text, /\p{Ll}(?![A-Z])\p{Lu}|(?![a-z])\p{Ll}\p{Lu}/gu);
  const accentsOnly = count(text, /(?<!\p{L})(?:(?![a-zA-Z])\p{L}){2,}(?!\p{L})/gu);
  return signs + capitalsInWords + accentsOnly + foreign(text, region === "western" ? WESTERN_ALPHABETS : CENTRAL);
}

/** The likeliest encoding of bytes that are not Unicode: Windows-1252, unless they clearly say otherwise. */
export async function legacyEncoding(sample: Buffer): Promise<string> {
  const accents =
    decode(sample, WESTERN)
      .toLowerCase()
      .match(/[^\0-\x7f]/g) ?? [];
  if (WESTERN_ALPHABETS.some((known) => accents.every((letter) => known.includes(letter)))) return WESTERN;
  // Two accents in a row, as in "Größe", also make one Chinese character.
  const accentsOnly = !/[\x80-\xff]{3}|(?:[\x81-\x9f][@-~\x80-\xfc]){2}|(?:[\xa4-\xc6][@-~]){3}/.test(
    sample.toString("latin1"),
  );
  const [best] = accentsOnly ? [] : scriptScores(sample);
  return best && best.score > 0.55 ? best.encoding : latinEncoding(sample);
}
