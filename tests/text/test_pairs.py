import gzip

import pytest

from f2s.errors import UserError
from f2s.text.pairs import read_pairs

PAIRS = [('Dijo "sí"', "a & b"), ('"Hola"', "<b>c</b>")]
TMX = """<?xml version="1.0"?><tmx version="1.4"><header/><body>
<tu><tuv xml:lang="gn"><seg>a &amp; b</seg></tuv><tuv xml:lang="ES-py"><seg>Dijo "sí"</seg></tuv></tu>
<tu><tuv xml:lang="es"><seg>alone</seg></tuv></tu>
<tu><tuv lang="es"><seg>"Hola"<ph>{\\rtf}</ph></seg></tuv>
<tuv lang="gn"><seg><bpt i="1">&lt;b></bpt>c<ept i="1">&lt;/b></ept></seg></tuv></tu></body></tmx>"""


@pytest.mark.parametrize(
    ("name", "text", "columns"),
    [
        ("a.tsv", 'Dijo "sí"\ta & b\n"Hola"\t<b>c</b>\n\n', ()),
        ("a.tsv", '\ufeff"Dijo ""sí"""\ta & b\t\r\n"""Hola"""\t<b>c</b>\t', ()),
        ("a.tsv", 'x\tDijo "sí"\ta & b\ny\t"Hola"\t<b>c</b>', (2, 3)),
        ("a.tsv", 'Title\t\t\n\nid\tGN\tSpanish\n1\ta & b\tDijo "sí"\n2\t<b>c</b>\t"Hola"', ()),
        ("a.txt.gz", 'Dijo "sí" ||| a & b\n"Hola"|||<b>c</b>', ()),
        ("a.tmx", TMX, ()),
        ("a.TMX.gz", TMX, ()),
    ],
)
def test_every_form_gives_the_same_pairs(tmp_path, name, text, columns):
    (path := tmp_path / name).write_bytes(
        gzip.compress(text.encode()) if name.endswith("gz") else text.encode()
    )
    assert list(read_pairs(path, ("es", "gn"), columns)) == PAIRS


@pytest.mark.parametrize(
    ("name", "text", "columns", "message"),
    [
        ("a.tsv", "x\ta\tb", (), "line 1: it has 3 columns.*--columns"),
        ("a.tsv", "a\tb\na\tb\nc", (), "line 3: expected a source and a target"),
        ("a.tsv", "x\ta\tb\nx\ta\tb\tc", (2, 3), "line 2: expected 3 columns"),
        ("a.tmx", TMX.replace('"gn"', '"de"'), (), "no unit in both es and gn: it has de"),
        ("a.tmx", TMX.replace("alone</seg>", "alone"), (), "line 3: not well-formed"),
    ],
)
def test_faults_are_named(tmp_path, name, text, columns, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match=message):
        list(read_pairs(tmp_path / name, ("es", "gn"), columns))


def test_excel_quotes_a_cell_with_a_comma(tmp_path):
    for other, first in ("c", "a, b"), ("c, d", '"a, b"'):
        (tmp_path / "a.tsv").write_text(f'"a, b"\t{other}')
        assert list(read_pairs(tmp_path / "a.tsv", ("es", "gn"))) == [(first, other)]


def test_no_outside_entity_is_read(tmp_path):
    (tmp_path / "other").write_text("secret")
    declared = f'<!DOCTYPE tmx [<!ENTITY x SYSTEM "{tmp_path}/other">]><tmx'
    (tmp_path / "a.tmx").write_text(TMX.replace("<tmx", declared).replace("a &amp; b", "&x;"))
    with pytest.raises(UserError, match="not well-formed"):
        list(read_pairs(tmp_path / "a.tmx", ("es", "gn")))
