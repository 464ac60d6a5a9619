from f2s.text.lines import write_lines

SCRIPT = "</script><img src=x onerror=\"document.title='hacked'\">"
PROBE = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((one) => one.textContent.trim());
const lines = () => all("article").map((one) => one.id);
const choose = (control, value) => ((control.value = value), control.dispatchEvent(new Event("input")));
const found = { gains: lines(), marked: texts("#line2 mark"), right: texts("#line2 mark.right") };
choose(metric, "TER");
found.byTer = lines();
found.headings = texts(".of-metric:not([hidden]) h2");
found.groups = texts(".of-metric:not([hidden]) .group");
choose(order, "the largest losses");
found.losses = lines();
choose(only, "numbers");
found.numbers = lines();
choose(only, "all");
document.querySelector(".ngram").click();
found.searched = lines();
choose(search, "onerror");
found.typed = texts("article div[lang]")[0];
const page = document.documentElement.innerHTML;
const phone = document.body.appendChild(document.createElement("iframe"));
phone.width = 360;
phone.contentDocument.documentElement.innerHTML = page;
const { scrollWidth, clientWidth } = phone.contentDocument.documentElement;
Object.assign(found, { overflow: scrollWidth - clientWidth, title: document.title });
found.images = all("img").length;
found.requests = performance.getEntriesByType("resource").length;
document.body.textContent = JSON.stringify(found);
</script>"""


def test_the_page_of_output_files_in_a_browser(f2s, browse, tmp_path, monkeypatch):
    texts = {
        "src": ["猫が24匹", "犬", SCRIPT],
        "ref": ["There are 24 cats here.", "The dog ran home at last at last.", SCRIPT],
        "old": ["There are 24 cats here.", "A hound ran home.", SCRIPT],
        "new": ["There are 42 cats here.", "The dog ran home at last at last, quickly.", SCRIPT],
        "docs": ["pets", "pets", SCRIPT],
        "kinds": ["number\teasy", "easy", ""],
    }
    monkeypatch.chdir(tmp_path)
    for name, lines in texts.items():
        write_lines(tmp_path / name, lines)
    options = "--ref", "ref", "--src", "src", "--lang", "en", "--docs", "docs", "--labels", "kinds"
    f2s("compare", "old", f"{SCRIPT.replace('=', ' ')}=new", *options)
    (page,) = tmp_path.glob("compare-*.html")
    found = browse(page, PROBE)
    assert found == {
        "gains": ["line2", "line1"],
        "marked": ["The", "dog", "at", "last", "at", "last", ",", "quickly", "A", "hound"],
        "right": ["The", "dog", "at", "last", "at", "last"],
        "byTer": ["line2", "line1"],
        "headings": ["TER", "TER by length", "TER by kinds", "TER by document"],
        "groups": ["0 to 9", "10 to 19", "number", "easy", "pets", SCRIPT],
        "losses": ["line1", "line2"],
        "numbers": ["line1"],
        "searched": ["line2"],
        "typed": SCRIPT,
        "overflow": 0,
        "title": "f2s compare",
        "images": 0,
        "requests": 0,
    }
    f2s("compare", "new", "old", *options)
    assert len(list(tmp_path.glob("compare-*.html"))) == 2
