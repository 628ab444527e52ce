"""The HTML page in headless Chromium."""

import html
import json
import re
import shutil
import subprocess

import pytest
from report_samples import change, check_report, diff_report

pytest_plugins = ["report_samples"]

# Uses the page as a reader would, and leaves what it saw in the title.
PROBE = """<script>
const seen = {};
const visible = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
const type = (text) => {
  const box = document.getElementById("search");
  box.value = text;
  box.dispatchEvent(new Event("input"));
  return visible(".change > summary .source").map((node) => node.textContent);
};
seen.injected = document.querySelectorAll("img").length + ("injected" in window);
seen.text = document.querySelector("main").textContent;
seen.overflow = document.documentElement.scrollWidth > innerWidth;
seen.marks = visible(".pane mark").map((node) => node.textContent);
seen.boxes = visible(".change svg")[0].querySelectorAll(".node rect").length;
seen.bars = visible(".tile")[0] && [...visible(".tile")[0].querySelectorAll("i")].map((bar) => bar.offsetWidth);
seen.searches = ["", "ALL-GATHER mesh.py", "loss.py", "nothing-has-this", ""].map(type);
seen.backgrounds = [0, 1].map(() => {
  document.getElementById("theme").click();
  return getComputedStyle(document.body).backgroundColor;
});
document.title = JSON.stringify(seen);
</script>"""
ATTACK = "</script><script>injected=1</script><img src=x onerror='injected=1'>"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_page_in_a_browser(hlorules, show):
    report = check_report()
    del report["cases"][0]
    report["cases"][1]["modules"][0]["comparison"]["changes"][0]["op_name"] = ATTACK + "x" * 300
    page = hlorules.write("page.html", show(report, "html").replace("</body>", PROBE + "</body>"))
    flags = ["--headless", "--no-sandbox", "--window-size=700,900", f"--user-data-dir={hlorules.folder}/profile"]
    done = subprocess.run(["chromium", *flags, *OFFLINE, "--dump-dom", page.as_uri()], capture_output=True, timeout=200)
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", done.stdout.decode(), re.DOTALL)[1]))
    assert seen["injected"] == 0 and ATTACK in seen["text"]
    assert not seen["overflow"]
    assert seen["marks"][:2] == ["bf16[8,64]", "f32[8,64]"] and "128" in seen["marks"]
    assert seen["boxes"] == 3
    assert seen["bars"][0] / seen["bars"][1] == pytest.approx(2 / 2.5, abs=0.02)
    at_first, gathers, folded, nothing, at_last = seen["searches"]
    assert at_first == at_last == ["model.py:41", "mesh.py:7"]
    assert set(gathers) == {"mesh.py:7"} and "loss.py:9" in folded and nothing == []
    dark, light = sorted(sum(map(int, re.findall(r"\d+", colour))) for colour in seen["backgrounds"])
    assert dark < 150 and light > 650


def test_the_page_needs_nothing_else(show):
    page = show(check_report(), "html")
    assert "default-src 'none'" in page and not re.search(r"\b(src|href)=|url\(|@import|https?:", page)


def test_a_key_with_dots_marks_only_its_value(show):
    text = '%p = f32[] parameter(0), frontend_attributes={other="1",xla.sdy.sharding="VALUE"}'
    field = {"field": "frontend_attributes.xla.sdy.sharding", "a": '"old"', "b": '"new"'}
    edit = change(fields=[field], a_text=text.replace("VALUE", "old"), b_text=text.replace("VALUE", "new"))
    assert "sharding=<mark>&quot;new&quot;</mark>}" in show(diff_report(changes=[edit]), "html")


@pytest.mark.parametrize(
    ("line", "old", "new"),
    [
        ("f32[] subtract(%x.12, @)", "%x.1", "%x.12"),
        ("f32[] subtract(%x.1, @)", "%first", "%x.1"),
        ("s32[3]{0} constant({10, 0, @})", "1", "0"),
        ("(s8[], u8[], s8[], s8[], @) make()", "s8[]", "u8[]"),
    ],
)
def test_the_item_that_differs_is_marked_and_no_equal_one(hlorules, line, old, new):
    start = "%x.1 = f32[] parameter(0) %x.12 = f32[] parameter(1) %t = (f32[]) parameter(2)"
    start += " %first = f32[] get-tuple-element(%t), index=0"
    dumps = [hlorules.write(n, f"ENTRY e {{ {start} %r = {line.replace('@', n)} }}") for n in (old, new)]
    page = hlorules("diff", "--format=html", *dumps, status=1).stdout
    for item in (old, new):
        assert line.replace("@", f"<mark>{item}</mark>") in page


def test_a_graph_with_a_cycle_is_drawn(show):
    cyclic = change()
    cyclic["graph"]["edges"].append({"from": 3, "to": 1, "state": "added"})
    assert show(diff_report(changes=[cyclic]), "html").count('class="edge') == 4
