"""Models that were stored earlier, or that come from other people."""

import json
import os
import shutil
from pathlib import Path

import pytest

from f2s import Translator, UserError, update

STORED = Path(__file__).parents[1] / "stored/format-1"
"""A toy en-ja model. Never make it anew: every later release must open it as it is."""

FILES = sorted(str(path.relative_to(STORED)) for path in STORED.rglob("*") if path.is_file())


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(STORED, tmp_path / "model")


def test_the_stored_model_translates_as_it_did():
    lines = ["Yesterday, my mother drew the river.", "He saw the Zorb."]
    first, second = Translator.load(STORED, rerank=False).stream(lines)
    assert (first.text, second.text) == ("昨日、母は川を描いた。", "彼は Zorb を見た。")
    assert (first.score, second.score) == pytest.approx((1.24485, 0.17126), abs=1e-3)
    first, _ = Translator.load(STORED).stream(lines)
    neural = [first.features[f"neural_{role}"] for role in ("lm", "forward", "backward", "inverse")]
    assert neural == pytest.approx([-23.52, -26.57, -27.38, -25.66], abs=0.3)


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_stored_model_can_be_updated(tmp_path, name):
    update(STORED.with_name(name), [("He saw the zorb.", "彼はゾーブを見た。")], tmp_path / "new")
    known, other = Translator.load(tmp_path / "new", rerank=False).translate(
        ["He saw the zorb.", "My mother drew the zorb."]
    )
    assert known == "彼はゾーブを見た。"
    assert other == "母はゾーブを描いた。"


def test_the_stored_model_of_format_2_opens_whole():
    translator = Translator.load(STORED.with_name("format-2"))
    assert translator.translate(["He paid 9 billion yen."]) == ["彼は90億円を払った。"]
    assert [one.kind for one in translator.model.manifest.holds] == ["pairs", "dictionary"]


def test_the_stored_pack_of_format_3_opens_whole():
    translator = Translator.load(STORED.with_name("format-3.f2s"))
    new, known = translator.stream(["Veo un barco rojo.", "Veo un perro grande."])
    assert (new.text, known.text) == ("I see one red boat.", "I see one big dog.")
    assert len(list(translator.model.store("memory"))) == 52


@pytest.mark.parametrize("name", [name for name in FILES if name != "manifest.json"])
def test_a_changed_file_is_named_with_what_happened_to_it(model, name):
    whole = (path := model / name).read_bytes()
    for data, fault in (whole[:-2], "truncated"), (whole[:-2] + bytes([whole[-2] ^ 1, whole[-1]]), "damaged"):
        path.write_bytes(data)
        with pytest.raises(UserError, match=f"{name} is {fault}"):
            Translator.load(model)
    path.unlink()
    with pytest.raises(UserError, match=f"{name} is missing"):
        Translator.load(model)


@pytest.mark.parametrize("name", [name for name in FILES if name != "weights"])
def test_a_truncated_file_is_named_without_its_checksum_too(model, name):
    manifest = json.loads((model / "manifest.json").read_bytes())
    (model / "manifest.json").write_text(json.dumps(manifest | {"files": {}}))
    os.truncate(model / name, (model / name).stat().st_size * 2 // 3)
    with pytest.raises(UserError, match=f"{Path(name).stem}.*truncated"):
        Translator.load(model)


@pytest.mark.parametrize("name", ["manifest.json", "weights", "grammar", "networks/lm.safetensors"])
def test_a_link_out_of_the_folder_is_refused(model, tmp_path, name):
    (model / name).symlink_to((model / name).rename(tmp_path / "outside"))
    with pytest.raises(UserError, match=f"{name} is not a plain file inside"):
        Translator.load(model)


def test_a_pipe_is_refused_and_the_manifest_cannot_name_a_file_outside(model, tmp_path):
    (tmp_path / "outside").touch()
    manifest = json.loads((model / "manifest.json").read_bytes())
    (model / "manifest.json").write_text(
        json.dumps(manifest | {"files": {"../outside": {"size": 0, "crc32": 0}}})
    )
    with pytest.raises(UserError, match="not inside its folder"):
        Translator.load(model)
    os.mkfifo(model / "grammar/level0.grammar")
    with pytest.raises(UserError, match="not a plain file"):
        Translator.load(model)


def test_a_link_to_the_folder_itself_is_followed(tmp_path):
    (tmp_path / "latest").symlink_to(STORED)
    assert Translator.load(tmp_path / "latest", rerank=False).translate(["He saw the book."]) == [
        "彼は本を見た。"
    ]


def test_a_newer_model_or_none_says_so(model):
    with pytest.raises(UserError, match=r"did you mean .*model"):
        Translator.load(model.parent)
    (model / "manifest.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(UserError, match="install a newer f2s"):
        Translator.load(model)
