import pytest

from f2s.errors import UserError
from f2s.languages import LANGUAGES, check_script
from f2s.text.lines import batched, read_lines

SAMPLES = {
    "en": ["He went to the temple.", "She saw the river.", "", "It is a cat."] * 4 + ["It says 京都."],
    "ja": ["彼は寺へ行った。", "中国農業大学", "os.path.join を使います。"],
    "zh": ["他昨天去了寺庙。", "她看见了那条河。", "请使用 os.path.join 这个函数。"],
}


def test_each_sample_passes_for_its_own_language_only():
    for actual, lines in SAMPLES.items():
        check_script(lines, actual, "train")
        for claimed in set(SAMPLES) - {actual}:
            with pytest.raises(UserError, match=rf"train\.x should be .* \({claimed}\) but looks like"):
                check_script(lines, claimed, "train.x")


@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_alarm_without_evidence(lang):
    for lines in ([], ["", "1.5"], ["os.path", "print(x)", "OK"]):
        check_script(lines, lang, "train")


@pytest.mark.parametrize("name", ["softdocs/dev.en", "softdocs/dev.ja", "softdocs/dev.zh", "kftt/dev.ja"])
def test_real_text_passes_in_small_samples_and_fails_as_another_language(shared, name):
    lines = list(read_lines(shared / "data" / f"{name}.xz"))
    for sample in batched(lines, 20):
        check_script(sample, name[-2:], name)
    for other in set(SAMPLES) - {name[-2:]}:
        with pytest.raises(UserError):
            check_script(lines[:200], other, name)
