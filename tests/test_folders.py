"""The one mechanism for stored folders, and every command that writes one."""

import json
import os
import shutil
from itertools import count
from pathlib import Path

import pytest

from f2s import UserError
from f2s.cli import build_app
from f2s.folders import Folder, Kind
from f2s.text.lines import write_lines

THING = Kind("a thing", "make", "thing.json", ("a", "b", "sub/c"))
MINE = [
    *(".git/config", ".hidden", ".lock", ".partial-download/part", "notes/deep/er.txt", "NOTES"),
    *("model/.hidden", "model/grammar/notes/mine", "model/unknown/.mine", "work/unknown/mine", "data/mine"),
]


def write(folder, **files):
    with folder.writing(folder.path, fields={"n": len(files)}) as new:
        for name, text in files.items():
            write_lines(new / name.replace("_", "/"), [text])


def contents(path):
    return {str(file.relative_to(path)): file.read_bytes() for file in path.rglob("*") if file.is_file()}


@pytest.fixture
def thing(tmp_path):
    write(folder := Folder(tmp_path / "thing", THING), a="1", b="1")
    return folder


def test_a_replacement_drops_our_old_files_and_keeps_permissions(thing):
    thing.path.chmod(0o750), (thing.path / "a").chmod(0o640)
    write(thing, a="2", sub_c="2")
    assert contents(thing.path).keys() == {"a", "sub/c", "thing.json"} and thing.open() == {"n": 2}
    assert [path.stat().st_mode & 0o777 for path in (thing.path, thing.path / "a")] == [0o750, 0o640]
    write_lines(thing.path / "a", ["a single file"])
    assert (thing.path / "a").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(("name", "fault"), [("b", "was changed"), ("sub/c", "may not be from f2s")])
def test_a_file_in_the_way_is_refused_or_if_it_comes_later_is_kept(thing, name, fault):
    thing.check()
    for text, said in ("mine", fault), ("mine too", "was changed"):
        write_lines(thing.path / name, [text])
        with pytest.raises(UserError, match=f"{name} {said}"):
            thing.check()
        write(thing, b="2", sub_c="2")
    assert contents(thing.path / "f2s-kept") == {name: b"mine\n", f"{name}.2": b"mine too\n"}


def test_another_programs_manifest_is_not_taken_for_ours(tmp_path):
    (tmp_path / "thing.json").write_text('{"name": "a web page"}')
    with pytest.raises(UserError, match="already holds something else"):
        Folder(tmp_path, THING).check()


def test_a_kill_at_any_step_leaves_the_old_folder_or_the_new(thing, tmp_path):
    old, outcomes = contents(thing.path), set()
    for fatal in count():
        folder = Folder(shutil.copytree(thing.path, tmp_path / str(fatal)), THING)
        if not (child := os.fork()):
            steps = count()

            def dying(call, steps=steps, fatal=fatal):
                return lambda *arguments, **more: (
                    os._exit(1) if next(steps) == fatal else call(*arguments, **more)
                )

            os.rename, os.replace, os.unlink, os.rmdir = map(
                dying, (os.rename, os.replace, os.unlink, os.rmdir)
            )
            write(folder, a="2", sub_c="2")
            os._exit(0)
        survived = not os.waitpid(child, 0)[1]
        folder.open()
        found = {name: data for name, data in contents(folder.path).items() if not name.startswith(".")}
        assert found == old or (found.keys(), found["a"]) == ({"a", "sub/c", "thing.json"}, b"2\n")
        outcomes.add((survived, found == old))
        folder.check()
        if survived:
            break
    assert outcomes == {(False, True), (False, False), (True, False)}


def test_a_strangers_folder_cannot_make_us_write_or_delete_outside(thing, tmp_path):
    write_lines(tmp_path / "outside/file", ["mine"])
    write_lines(thing.path / ".f2s-commit/link/file", ["theirs"])
    (thing.path / "link").symlink_to(tmp_path / "outside")
    with pytest.raises(UserError, match="not a plain file inside"):
        thing.open()
    (thing.path / "link").unlink()
    write_lines(thing.path / ".f2s-commit/thing.json", ['{"format": 1}'])
    thing.manifest.write_text(
        json.dumps({"format": 1, "files": {"../outside/file": {"size": 5, "crc32": 0}}})
    )
    with pytest.raises(UserError, match="not inside its folder"):
        thing.open()
    assert (tmp_path / "outside/file").read_text() == "mine\n"


TINY = "--set updates=1 --set width=8"
CORPORA = "--src en --trg ja --train c --dev c --test c --tokenized --no-rerank"
COMMANDS = {
    "train": (f"train {CORPORA} --out out --set lm.order={{n}}", "test.ja"),
    "compare": ("compare out --seeds {n}", None),
    "demo": ("demo --out out --no-rerank --set lm.order={n}", "test.ja"),
    "translate": ("translate STORED --no-rerank -i c.en --out-dir out", "c.ja"),
    "assemble": (
        "assemble --src en --trg ja --rules STORED/rules.bin --lm STORED/lm.bin --weights STORED/weights"
        " --tokenized -o out --set search.pop_limit={n}",
        "rules.bin",
    ),
    "train-unknown": ("train-unknown c.en c.ja links --src en --trg ja -o out", "lexicon.json"),
    "train-parser": ("train-parser trees --lang en --cycles 1 --grammars 1 -o out --seed {n}", "grammar.npz"),
    "rerank": (f"rerank train c.en c.ja -o out {TINY} --set models=lm --set seed={{n}}", "reranker.json"),
    "formality": (
        f"restyle train formality --lang en --pairs pairs --out out {TINY} --set classifier=0",
        "formal.bin",
    ),
    "quatrain": (
        f"restyle train quatrain --poems poem --prose poem --rhymes rhymes --out out {TINY}",
        "rhymes.tsv",
    ),
    "couplet": (f"restyle train couplet --verse c.en --lexicon sounds --out out {TINY}", "lines"),
}
FILES = {
    "c.en": ["he saw the temple", "he saw the river"],
    "c.ja": ["彼 は 寺 を 見 た", "彼 は 川 を 見 た"],
    "links": ["0-0", "0-0"],
    "trees": ["(S (NP (PRP he)) (VP (VBD saw)))"],
    "pairs": ["u r\tyou are"],
    "poem": ["春山水月花云东，天人日夜的了同。江双窗支时诗山，春山水月花云风。"],
    "rhymes": [f"{character}\t平\t一" for character in "东同风"],
    "sounds": ["temple\ttˈɛmpl", "river\trˈɪvɛr"],
}


@pytest.mark.parametrize("name", COMMANDS)
def test_no_command_touches_what_the_user_put_in_its_folder(name, tmp_path, monkeypatch):
    def run(command, n):
        stored = str(Path(__file__).parent / "stored/format-1")
        words = [word.replace("STORED", stored) for word in command.format(n=n).split()]
        assert not build_app()(words, standalone_mode=False)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("f2s.experiment.demo._HELD_OUT", 2)
    pairs = {f"He saw {n} temples.": f"彼は{n}の寺を見た。" for n in range(9)}
    monkeypatch.setattr("f2s.experiment.demo._read_pairs", lambda: pairs)
    for file, lines in FILES.items():
        write_lines(tmp_path / file, lines)
    (command, part), out = COMMANDS[name], tmp_path / "out"

    if part:  # A folder of the user's, which happens to hold a file with the name of one of ours.
        for file in *MINE, part:
            write_lines(out / file, ["mine"])
        before = contents(out)
        with pytest.raises(UserError, match="already holds something else"):
            run(command, 2)
        assert contents(out) == before
        shutil.rmtree(out)
    else:
        run(COMMANDS["train"][0], 2)

    run(command, 2)
    mine = [folder / file for folder in (out, *out.glob("compare/*/seed1")) for file in MINE]
    for path in mine:
        write_lines(path, ["mine"])
    if not part:
        next(out.glob("compare/*/seed1/work/model.json")).unlink()
    run(command, 3)
    assert all(path.read_text() == "mine\n" for path in mine)
    assert not (out / "f2s-kept").exists() and b"mine" not in b"".join(
        map(Path.read_bytes, out.glob("model/*.json"))
    )

    if part:
        (out / part).write_bytes(edited := (out / part).read_bytes() + b"\nedited\n")
        with pytest.raises(UserError, match=f"{part} was changed after f2s wrote it"):
            run(command, 4)
        assert (out / part).read_bytes() == edited
