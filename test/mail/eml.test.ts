import { describe, expect, test } from "bun:test";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import iconv from "iconv-lite";
import { relativeNameProblem } from "../../src/catalog/file-names";
import { scopedStyleSheet } from "../../src/engines/mail/worker/css";
import { htmlBody } from "../../src/engines/mail/worker/html-body";
import { safeName } from "../../src/engines/mail/worker/mail";
import { mimeMail, mimePart, multipart, PICTURE } from "../support/mail";
import { mailRig } from "../support/mail-rig";
import { tool } from "../support/tools";

const { render, write, rig, folder } = await mailRig("eml");

const plain = (text) => mimePart("text/plain; charset=utf-8", text);
const html = (markup) => mimePart("text/html; charset=utf-8", markup);
const attached = (name, content, type = "application/octet-stream") =>
  mimePart(type, content, `Content-Disposition: attachment; filename="${name}"`);

describe("the page of a mail", () => {
  test("shows the headers as text, the HTML version of the body, and each attachment's name and size", async () => {
    const body = multipart("alternative", plain("plain version"), html("<p>rich version</p>"));
    const headers = {
      Subject: "=?UTF-8?Q?<i>K=C3=BCndigung</i>?=",
      Cc: "Team: c@example.org;",
      Date: "Mon, 2 Nov 2026 10:00:00 +0100",
    };
    const { text, warnings, files } = await render(
      mimeMail(multipart("mixed", body, attached("a.bin", Buffer.alloc(2048))), headers),
    );
    expect(text).toBe(
      "<i>Kündigung</i> From: Ann <ann@example.org> To: bob@example.org Cc: Team: c@example.org; " +
        "Date: Mon, 2 Nov 2026 10:00:00 +0100 rich version Attachments: a.bin (2 kB)",
    );
    expect(warnings).toEqual([]);
    expect(files).toEqual([]);
  });

  test.each([
    ["koi8-r", "koi8-r", "Добрый день, высылаю договор"],
    ["ks_c_5601-1987", "cp949", "안녕하세요 보고서입니다"],
    ["utf-7", "utf-7", "Grüße aus Köln"],
    ["us-ascii", "cp1251", "Добрый день, высылаю вам договор на подпись"],
    ["iso-8859-1", "utf-8", "Grüße aus Köln"],
    ["utf-8", "cp1252", "Grüße aus Köln"],
    ["windows-1251", "utf-8", "Добрый день"],
    ["iso-2022-jp", "utf-8", "会議"],
    ["ibm850", "cp850", "Grüße aus Köln"],
    ["unknown-8bit", "cp1252", "Grüße aus Köln"],
  ])("reads a body, headers and a file name labelled %s that are %s", async (label, encoding, words) => {
    const bytes = iconv.encode(words, encoding);
    const word = (piece) => `=?${label}?B?${piece.toString("base64")}?=`;
    const divided = `${word(bytes.subarray(0, 3))}\r\n ${word(bytes.subarray(3))}`;
    const body = multipart("mixed", mimePart(`text/plain; charset=${label}`, bytes), attached(word(bytes), "x"));
    const { text } = await render(mimeMail(body, { Subject: divided, Cc: `${word(bytes)} <c@example.org>` }));
    expect(text).toStartWith(`${words} From:`);
    expect(text).toContain(`Cc: ${words} <c@example.org>`);
    expect(text).toEndWith(`${words} Attachments: ${words} (1 byte)`);
  });

  test.each([
    ["=?iso-2022-jp?Q?=1B$B2q=1B(B?= =?iso-2022-jp?Q?=1B$B5D=1B(B?=", "会議"],
    ["\x1b$B2q5D\x1b(B", "会議"],
    ["=?iso-2022-kr?Q?=1B$)C=0EH8@G=0F_1?=", "회의 1"],
    ["=?hz-gb-2312?Q?~{;aRi~}~~?=", "会议~"],
    ["Re: =?utf-8*de?q?K=C3=B6ln_?= =?koi8-r?B?5ME=?= 1", "Re: Köln Да 1"],
  ])("reads the subject %j", async (Subject, words) => {
    expect((await render(mimeMail(plain("x"), { Subject }))).text).toStartWith(`${words} From:`);
  });

  test("reads a raw file name in the body's charset, and an appended text in its own", async () => {
    const file = attached("Счёт.txt", iconv.encode("ąś", "latin2"), "text/plain; charset=iso-8859-2");
    const mail = mimeMail(multipart("mixed", mimePart("text/plain; charset=koi8-r", "x"), file));
    const { files } = await render(iconv.encode(mail, "koi8-r"), { attachments: "append" });
    expect(files.map(({ name, path }) => [name, readFileSync(path, "utf8")])).toEqual([["Счёт.txt", "ąś"]]);
  });

  test("decodes a uuencoded attachment", async () => {
    const headers = "Content-Disposition: attachment\r\nContent-Transfer-Encoding: x-uuencode";
    const part = `${headers}\r\n\r\nbegin 644 a\r\n%0V%T<R$\r\n\`\r\nend\r\n`;
    const { files } = await render(mimeMail(multipart("mixed", plain("x"), part)), { attachments: "embed" });
    expect(readFileSync(files[0].path, "utf8")).toBe("Cats!");
  });

  test("shows a body that has a file name, and finds its pictures by name or by an id in another case", async () => {
    const { text, warnings } = await render(
      mimeMail(
        multipart(
          "related",
          mimePart("text/html; name=body.html", 'Words<img src="cid:LOGO"><img src="b.png">'),
          mimePart("image/png", PICTURE, "Content-ID: <logo>"),
          mimePart("image/png; name=b.png", PICTURE),
        ),
      ),
    );
    expect(text).toMatch(/Words Attachments: body.html \(\d+ bytes\)$/);
    expect(warnings).toEqual([]);
  });

  test.each([
    [
      'DTSTART;TZID="(UTC+01:00) Bern":20260310T140000\nDTEND:20260310T140000Z\nLOCATION:Room 4\\,\n  Main',
      "Start: Tue, 10 Mar 2026 14:00 (UTC+01:00) Bern End: Tue, 10 Mar 2026 14:00 GMT Location: Room 4, Main",
    ],
    [
      "DTSTART;VALUE=DATE:20260227\nDTEND;VALUE=DATE:20260301\nRRULE:FREQ=YEARLY",
      "Start: Fri, 27 Feb 2026 End: Sat, 28 Feb 2026 Repeats: FREQ=YEARLY",
    ],
  ])("says when and where an invitation is for (%#)", async (event, shown) => {
    const calendar = `BEGIN:VTIMEZONE\nDTSTART:16010101T030000\nEND:VTIMEZONE\nBEGIN:VEVENT\n${event}\nEND:VEVENT\n`;
    const body = multipart("alternative", plain("Come"), mimePart("text/calendar; method=REQUEST", calendar));
    expect((await render(mimeMail(body))).text).toContain(`${shown} Come`);
  });

  test("reads raw headers in the body's charset, and unlabelled text in the chosen encoding", async () => {
    const mail = (type) => iconv.encode(mimeMail(`Content-Type: ${type}\r\n\r\nДа`, { Subject: "Счёт" }), "koi8-r");
    expect((await render(mail("text/plain; charset=koi8-r"))).text).toMatch(/^Счёт .* Да$/);
    expect((await render(mail("text/plain"), { encoding: "koi8-r" })).text).toMatch(/^Счёт .* Да$/);
  });

  test.each([
    ["only screen and (min-width:480px)", "only all and (min-width:480px)"],
    ["screen and (max-width:600px)", "screen and (max-width:600px)"],
    ["screen and (min-width:320px) and (max-width:800px)", "screen and (min-width:320px) and (max-width:800px)"],
  ])("applies the rules for %s to %s", (written, applied) => {
    expect(scopedStyleSheet(`@media ${written}{p{width:50%}}`, "#b", () => undefined)).toStartWith(
      `@media ${applied}{`,
    );
  });

  test("joins flowed lines, but not across a change of quoting", async () => {
    const { page } = await render(
      mimeMail(mimePart("text/plain; format=flowed", "> one \r\n> two \r\nthree \r\nfour")),
    );
    expect(page).toMatch(/&gt; one two \nthree four/);
  });

  test("holds its inline pictures, and nothing that runs or refers outside", async () => {
    const body = `<link rel=stylesheet href="a.css"><style>p { background: url(b.png) }</style><script>run()</script>
      <p onclick="run()"><a href="javascript:run()">link</a><img src="cid:logo%40x"><img src="c.png" alt="Banner"><img src="cid:gone">`;
    const logo = mimePart("application/octet-stream", PICTURE, "Content-ID: <logo@x>");
    const { page, text, warnings, messages } = await render(mimeMail(multipart("related", html(body), logo)));
    expect(page).toContain(`src="data:image/png;base64,${PICTURE.toString("base64")}"`);
    expect(page).not.toMatch(/run\(|a\.css|b\.png|c\.png|cid:|Attachments/);
    expect(text).toEndWith("linkBanner");
    expect(warnings).toEqual(["links_ignored", "images_dropped"]);
    expect(messages[0]).toContain("3 left out");
  });

  test("shows a forwarded mail within it, and names one that it cannot show", async () => {
    const inner = mimeMail(multipart("mixed", plain("inner words"), attached("in.txt", "x")), { Subject: "Inner" });
    const locked = mimeMail(multipart("encrypted", mimePart("application/pgp-encrypted", "Version: 1")));
    const mail = mimeMail(
      multipart("mixed", plain("outer words"), mimePart("message/rfc822", inner), attached("locked.eml", locked)),
    );
    const { text, messages, files } = await render(mail, { attachments: "append" });
    expect(text).toMatch(/outer words Attachments: .* Inner From: .* inner words Attachments: in\.txt \(1 byte\)$/);
    expect(messages).toEqual([expect.stringMatching(/locked\.eml is not shown.*PGP/)]);
    expect(files.map(({ name }) => name)).toEqual(["in.txt", "locked.eml"]);
  });

  test("warns of a mail that is cut off", async () => {
    const { warnings } = await render(mimeMail(multipart("mixed", plain("words"))).replace(/--\w+--/, ""));
    expect(warnings).toEqual(["content_missing"]);
  });

  test("loses no words of a file without headers, or of one whose parts cannot be found", async () => {
    expect((await render("Dear Bob,\n\nwords")).text).toEndWith("Dear Bob, words");
    const { text, warnings } = await render(mimeMail('Content-Type: multipart/mixed; boundary="b"\r\n\r\nwords'));
    expect(text).toEndWith("words");
    expect(warnings).toContain("input_repaired");
  });

  test("takes tags that are never closed, up to a limit", async () => {
    expect((await render(mimeMail(html(`${"<font>".repeat(1900)}words`)))).text).toEndWith("words");
    await expect(render(mimeMail(html("<font>".repeat(5000))))).rejects.toMatchObject({ code: "limit_exceeded" });
  });

  test("is printed on A4 with its headers and all of its body, whatever the body's CSS and widths are", async () => {
    const css = "@page { size: 2in 2in } h1, header, .mail-header, body ~ *, .preview { display: none !important }";
    const column = (word) => `<td><table width="700"><tr><td align="right">${word}</table>`;
    const cells = Array.from({ length: 20 }, (_, position) => `<td nowrap>Column${position}`).join("");
    const body = `<style>${css}</style><p class="preview">preview</p><table width="1400"><tr>${column("Left")}${column("Right")}</table>
      <table><tr>${cells}</table><pre>${"word ".repeat(80)}Last</pre><table><tr><td>${"x".repeat(400)}<td>Beside</table>`;
    const { output } = await rig.convert(write(mimeMail(html(body))), "pdf");
    const text = tool("pdftotext", output, "-");
    for (const word of ["Report", "ann@example.org", "Right", "Column19", "Last", "Beside"])
      expect(text).toContain(word);
    expect(text).not.toContain("preview");
    expect(tool("pdfinfo", output)).toContain("(A4)");
  });

  test("cannot be asked to run scripts", async () => {
    const request = { options: { javascript: true } };
    await expect(rig.convert(write(mimeMail(plain("words"))), "pdf", request)).rejects.toMatchObject({
      code: "not_applicable",
    });
  });

  test("becomes plain text without what the body hides", async () => {
    const body = html('<style>.a { display: none }</style><div class="a">preview</div><p>Grüße</p>');
    const { output } = await rig.convert(write(mimeMail(body)), "txt");
    expect(readFileSync(output, "utf8")).toMatch(/Report\s+From: Ann <ann@example.org>\s+To: bob@example.org\s+Grüße/);
  });
});

describe("attachments", () => {
  const logo = mimePart("image/png", PICTURE, "Content-ID: <logo>");
  const files = [attached("../../a.txt", "first"), attached("a.txt", "second"), attached("winmail.dat", "third")];
  const mail = mimeMail(multipart("mixed", multipart("related", html('<img src="cid:logo">'), logo), ...files));

  test("follow the page under safe and distinct names", async () => {
    const result = await render(mail, { attachments: "embed" });
    expect(
      result.files.map(({ name, path, isAttachment }) => [name, readFileSync(path, "utf8"), isAttachment]),
    ).toEqual([
      ["a.txt", "first", true],
      ["a (2).txt", "second", true],
      ["winmail.dat", "third", true],
    ]);
    expect(result.messages).toEqual([expect.stringContaining("winmail.dat")]);
  });

  test("are scanned, as inline pictures are, even when they are only listed", async () => {
    const { scanned } = await render(mimeMail(mimePart("message/rfc822", mail)));
    for (const content of ["first", "second", "third", PICTURE]) expect(scanned).toContainEqual(Buffer.from(content));
  });
});

describe("signed and encrypted mail", () => {
  const keys = join(folder, "keys");
  mkdirSync(keys);
  writeFileSync(join(keys, "content"), plain("signed words ".repeat(1000)));
  function openssl(command) {
    const { stdout, stderr, success } = Bun.spawnSync(["openssl", ...command.split(" ")], { cwd: keys });
    if (!success) throw new Error(stderr.toString());
    return stdout.toString();
  }
  openssl("req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=Ann");

  test.each(["", " -nodetach", " -nodetach -stream"])("a mail signed with cms -sign%s is shown", async (flags) => {
    const { text, warnings } = await render(mimeMail(openssl(`cms -sign -in content -signer cert -inkey key${flags}`)));
    expect(text.match(/signed words/g)).toHaveLength(1000);
    expect(text).not.toContain("Attachments");
    expect(warnings).toEqual(["signature_broken"]);
  });

  test.each([
    ["S/MIME", () => openssl("cms -encrypt -aes128 -in content cert")],
    ["PGP", () => multipart("encrypted", mimePart("application/pgp-encrypted", "Version: 1"))],
    ["PGP", () => plain("-----BEGIN PGP MESSAGE-----\n\nhQEMA\n-----END PGP MESSAGE-----")],
  ])("a mail encrypted with %s is refused", async (method, content) => {
    const mail = mimeMail(content());
    await expect(render(mail)).rejects.toMatchObject({
      code: "unsupported_input",
      message: expect.stringContaining(method),
    });
    expect(await rig.facts(write(mail))).toMatchObject({ encrypted: true });
  });
});

describe("for any input", () => {
  const joined = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((list) => list.join(""));
  const seeded = { seed: 14, numRuns: 500 };

  test("a body stays within its own element", () => {
    const tags = ["<article>", "</article>", "<script>", "</script>", "<style>", "</style>", "<svg>", "<textarea>"];
    const property = fc.property(
      joined(...tags, "<!--", "-->", "<p title='", "'>", "<table>", "&lt;", "<", "a{b:c}"),
      (body) => {
        const { markup, css } = htmlBody(body, "b", () => undefined);
        expect(markup.match(/<\/?(article|script|style|svg|textarea|!)/g)).toEqual(["<article", "</article"]);
        expect(css).not.toContain("</");
      },
    );
    fc.assert(property, seeded);
  });

  test("every selector of a body's style sheet starts at the body", () => {
    const pieces = [
      "body",
      "html ",
      "*",
      ",",
      "~ p",
      "h1",
      "{color:red}",
      "{",
      "}",
      "@media print{",
      "@page{margin:0}",
    ];
    const property = fc.property(joined(...pieces), (css) => {
      const selectors = scopedStyleSheet(css, "#b", () => undefined).match(/[^{}]*(?=\{)/g) ?? [];
      for (const selector of selectors.filter((text) => text && !text.includes("@media"))) {
        for (const one of selector.split(",")) expect(one.trim()).toStartWith("#b");
      }
    });
    fc.assert(property, seeded);
  });

  test("an attachment's name is a plain one", () => {
    const property = fc.property(joined("..", "/", "\\", "\0", " ", "\ud800", "ä".repeat(90), ".pdf"), (given) => {
      const name = safeName(given, "");
      expect(relativeNameProblem(name)).toBeUndefined();
      expect(name).not.toContain("/");
    });
    fc.assert(property, seeded);
  });
});
