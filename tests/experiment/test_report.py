import json
import shutil

from f2s.experiment.config import load_config
from f2s.experiment.run import run_experiment
from f2s.text.lines import write_lines

SCRIPT = "</script><script>document.title='hacked'</script>"

PROBE = """<script>
const rows = () => [...document.querySelectorAll("tr[id]")].filter((row) => !row.hidden).map((row) => row.id);
const found = { all: rows(), title: document.title };
document.querySelector(".word").click();
found.unknown = rows();
search.value = "TEMPLE";
search.dispatchEvent(new Event("input"));
found.searched = rows();
for (const row of document.querySelectorAll("tr[id]")) row.click();
found.texts = [...document.querySelectorAll(".derivation svg")].map((svg) => [...svg.querySelectorAll("text")].map((text) => text.textContent));
found.requests = performance.getEntriesByType("resource").length;
document.body.textContent = JSON.stringify(found);
</script>"""  # noqa: E501


def test_the_page_searches_and_draws_derivations_in_a_browser(experiment, browse, tmp_path):
    out = shutil.copytree(experiment, tmp_path / "out")
    write_lines(tmp_path / "test.ja", ["彼は寺を見た。", "母は鯨を見た。", f"山 {SCRIPT} <script>", ""])
    write_lines(tmp_path / "test.en", ["He saw the temple.", "My mother saw the whale.", SCRIPT, ""])
    run_experiment(load_config(out, {"test": tmp_path / "test"}))
    found = browse(out / "report.html", PROBE)

    assert (len(found["all"]), found["unknown"], found["searched"]) == (4, ["test:2"], ["test:1"])
    assert (found["title"], found["requests"]) == ("f2s ja-en", 0)
    for texts, line in zip(found["texts"], (out / "work/test.jsonl").read_text().splitlines(), strict=True):
        rules = json.loads(line)["details"]["derivation"]
        drawn = [(texts[at - 1], texts[at + 1]) for at, text in enumerate(texts) if text == "→"]
        assert sorted(drawn) == sorted((rule["source"], rule["target"] or "(nothing)") for rule in rules)
    assert any("<script>" in text for text in found["texts"][2])
