"""The page of `--html`, in headless Chromium. A script that is appended to it uses the page, and reports what it sees."""
import html
import json
import os
import re
import shutil

from harness import ProgramTest, call, poly8

HOSTILE = "</script><b>bold</b> &amp; {{CODE}} <!--"
PROGRAM = f"""main {{
    ubyte[40] @shared bytes
    word[40] @shared words
    sub start() {{
        cx16.r0L = total(bytes)    ; {HOSTILE}
        repeat 20
            cx16.r1s = total(words)
    }}
    sub total(T[] values) -> T generic(T) {{
        T sum = 0
        for value in values
            sum += value
        return sum
    }}
}}
"""
USE = """<script>
const all = query => [...document.querySelectorAll(query)];
const row = number => all("#source p")[number - 1];
const column = index => all("#subs tr.sub").map(each => each.cells[index].textContent.trim());
const number = each => each.querySelector(".number").textContent;
const seen = {
    text: row(5).querySelector(".text").textContent,
    bold: all("#source b").length,
    links: all("[src], [href]").length,
    opensAt: all("#source .chosen").map(number),
    heat: [9, 12].map(line => getComputedStyle(row(line).querySelector(".cost")).backgroundColor),
    ink: getComputedStyle(document.body).color,
    page: getComputedStyle(document.body).backgroundColor,
    pieces: Object.fromEntries(all(".enlarged i").map(each => [each.dataset.sub, [each.className, each.offsetWidth]])),
};
row(12).click();
const instructions = all("#code .chosen");
seen.instructions = instructions.map(each => each.querySelector(".text").textContent);
row(7).dispatchEvent(new MouseEvent("mouseover", {bubbles: true}));
seen.near = all("#code .near").length;
row(5).click();
instructions[0].click();
seen.back = all("#source .chosen").map(number);
all("#subs th")[0].click();
seen.byName = column(0);
all("#subs th")[1].click();
seen.falling = column(1).map(Number);
all("#subs th")[1].click();
seen.rising = column(1).map(Number);
seen.group = [...document.querySelector("tr[data-sub='main.total']").parentElement.rows].map(
    each => [each.cells[0].textContent, Number(each.cells[1].textContent)]);
document.title = JSON.stringify(seen);
</script>"""


def brightness(colour: str) -> float:
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3


class ReviewPage(ProgramTest):
    def use(self, verb: str, target: str, dark: bool = False) -> dict:
        self.succeeds(poly8(verb, self.write(PROGRAM), "--target", target, "-O0", "--html", "--out", self.folder))
        page = self.write((self.folder / "program.html").read_text().replace("</body>", USE + "</body>"), "used.html")
        run = call(shutil.which("chromium") or "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                   "--disable-background-networking", "--disable-component-update", "--disable-sync",
                   f"--user-data-dir={self.folder / 'profile'}", f"--blink-settings=preferredColorScheme={0 if dark else 1}",
                   *(["--no-sandbox"] if os.geteuid() == 0 else []), "--window-size=1400,900", "--dump-dom", page.as_uri())
        seen = json.loads(html.unescape(re.search(r"<title>(.*?)</title>", self.succeeds(run).output, re.S)[1]))

        self.assertEqual((seen["text"], seen["bold"], seen["links"]), (PROGRAM.splitlines()[4], 0, 0))
        self.assertEqual(seen["back"], ["12"])
        self.assertGreater(seen["near"], 0)
        self.assertEqual(seen["falling"], sorted(seen["falling"], reverse=True))
        self.assertEqual(seen["rising"], sorted(seen["rising"]))
        self.assertLess(seen["byName"].index("main.start"), seen["byName"].index("main.total generic"))
        (_, size), *members = seen["group"]
        self.assertEqual(sorted(name.split(" ", 1)[1] for name, _ in members), ["T = ubyte", "T = word"])
        self.assertEqual(size, sum(size for _, size in members))
        self.assertEqual(seen["pieces"]["main.bytes"][0], "variables")
        self.assertAlmostEqual(seen["pieces"]["main.words"][1], 2 * seen["pieces"]["main.bytes"][1], delta=2)
        self.assertGreater((brightness(seen["ink"]) - brightness(seen["page"])) * (1 if dark else -1), 180)
        return seen

    def test_a_profile_of_the_6502_in_light(self) -> None:
        seen = self.use("profile", "c64")
        self.assertTrue(any(text.startswith("adc") for text in seen["instructions"]), seen["instructions"])
        self.assertIn(seen["opensAt"], (["11"], ["12"]))
        cold, hot = (float(re.findall(r"[\d.]+", colour)[3]) for colour in seen["heat"])
        self.assertGreater(hot, 2 * cold)
        self.assertEqual(seen["pieces"]["main.start"][0], "code")

    def test_a_build_for_the_68000_in_dark(self) -> None:
        seen = self.use("build", "qemu68k", dark=True)
        self.assertTrue(any(text.startswith("add.w") for text in seen["instructions"]), seen["instructions"])
        self.assertEqual(seen["opensAt"], [])

    def test_a_profile_of_the_vm(self) -> None:
        self.assertTrue(any("add" in text for text in self.use("profile", "virtual")["instructions"]))
