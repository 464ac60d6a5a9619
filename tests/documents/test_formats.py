# ruff: noqa: E501
import lzma
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from f2s.documents import format_of, read_document
from f2s.documents.wmt import read_matched
from f2s.errors import UserError

XLIFF_1 = """<?xml version="1.0" encoding="%s"?>\r
<xliff version="1.2"><file source-language="en-US" target-language="ja"><body><!-- café -->
<trans-unit id="1"><source>done</source><target>kept</target></trans-unit>
<group translate="no"><trans-unit id="2"><source>no</source></trans-unit></group>
<trans-unit id="3">
  <source>a &amp; <g id="1">b</g> <bpt id="2">&lt;i></bpt>c<ept id="2">&lt;/i></ept> <x id="3"/> é</source>%s
</trans-unit>
<trans-unit id="4"><source><![CDATA[x < y]]></source>%s</trans-unit></body></file></xliff>"""
REVIEW = '<target state="needs-review-translation">'
DONE = f'\n  {REVIEW}A &amp; <g id="1">B</g> <bpt id="2">&lt;i></bpt>C<ept id="2">&lt;/i></ept> <x id="3"/> É</target>'
XLIFF_2 = """<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en"%s><x:file id="f">
<x:unit id="1"><x:segment><x:source>a <x:pc id="1">b</x:pc> <x:mrk id="m" translate="no">c</x:mrk></x:source>%s</x:segment>
<x:segment><x:source>d</x:source><x:target>kept</x:target></x:segment></x:unit></x:file></x:xliff>"""
PO = """\ufeff# A comment
msgid ""
msgstr ""
"Content-Type: text/plain; charset=%s\\n"\r
"Language: ja\\n"

#, fuzzy
msgid "draft"
msgstr "kept"

msgctxt "menu"
msgid ""
"say \\"hi\\"\\n"
"now\\n"
msgstr %s

msgid "one file"
msgid_plural "%%d of %%s"
msgstr[0] %s
msgstr[1] %s
#~ msgid "old"
#~ msgstr ""
"""
HTML = """<!DOCTYPE html><html><head><meta charset=utf-8><title>{}</title><style>p > a {{ }}</style></head>
<body><!-- note --><p class=x>
  {} <a href="/a?b&amp;c" title='{}'>{}</a> <code>f(x) <b>y</b></code><br>{}
<p translate="no">keep <b>this</b><p>{}<img src=a.png alt="{}"><pre>
 raw </pre><script>if (a<b) say("<p>x")</script><ul><li>{}</ul>"""
WORDS = "title", "see", "tip", "here", "a &lt; b", "next", "cat", "item"
MARKDOWN = """---
title: meta
---
# {} #

> 1. {} **{}** `code` [{}](http://a.b/c_d_e) _{}_  
>    {}

    indented code

| {} | {} |
| - | - |

- [x] {} [{}][ref]

```
fenced
```

<div>{}</div>

[ref]: http://a.b
"""  # noqa: W291
PARTS = "head", "first", "bold", "link", "em", "broken", "a \\| b", "a", "task", "named", "html"
WMT = """<dataset id="t">
  <doc id="d">
    <src lang="en"><p><seg id="1">a &amp; b</seg><seg id="2"/></p></src>%s
  </doc>
</dataset>"""
HYP = '\n    <hyp system="f2s" lang="ja"><p><seg id="1">A &amp; B</seg><seg id="2"></seg></p></hyp>'
SGML = '<%sset setid="t"%s>\n<DOC docid="d" sysid="%s">\n<seg id=1>%s</seg>\n</DOC>\n</%sset>\n'


@pytest.mark.parametrize(
    ("name", "encoding", "before", "after"),
    [
        *(
            (
                "a.xlf",
                code,
                XLIFF_1 % (code, "", '<target state="new"/>'),
                XLIFF_1 % (code, DONE, f"{REVIEW}X &lt; Y</target>"),
            )
            for code in ("UTF-8", "UTF-16", "ISO-8859-1")
        ),
        (
            "a.xliff",
            "utf-8",
            XLIFF_2 % ("", ""),
            XLIFF_2
            % (
                ' trgLang="ja"',
                '<x:target>A <x:pc id="1">B</x:pc> <x:mrk id="m" translate="no">c</x:mrk></x:target>',
            ),
        ),
        (
            "a.pot",
            "utf-8",
            PO % ("CHARSET", *['""'] * 3),
            PO % ("UTF-8", r'"SAY \"HI\"\nNOW\n"', '"ONE FILE"', '"%d OF %s"'),
        ),
        (
            "a.html",
            "utf-8",
            HTML.format(*WORDS),
            HTML.format(*(word.upper().replace("&LT", "&lt") for word in WORDS)),
        ),
        ("a.htm", "utf-8", "<p>caf&eacute;", "<p>CAF&#201;"),
        ("a.md", "utf-8", MARKDOWN.format(*PARTS), MARKDOWN.format(*map(str.upper, PARTS))),
        ("a.md", "utf-8", "\ufeffa\r\nb [c]\r\n\r\n[c]: /d", "\ufeffA B [C][c]\r\n\r\n[c]: /d"),
        ("a.xml", "utf-8", WMT % "", WMT % HYP),
        (
            "a.sgm",
            "utf-8",
            SGML % ("src", "", "ref", "a & b <", "src"),
            SGML % ("tst", ' trglang="ja"', "f2s", "A & B <", "tst"),
        ),
    ],
    ids=lambda value: value[:10],
)
def test_only_the_text_changes(tmp_path, shout, name, encoding, before, after):
    (path := tmp_path / name).write_bytes(before.encode(encoding))
    document = read_document(path, format_of(path), ("en", "ja"))
    assert document.written([None] * len(document.slots)) == path.read_bytes()
    assert document.written(shout(slot.source) for slot in document.slots).decode(encoding) == after


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.xlf", "<xliff>\n<file></xliff>", "line 2: not well-formed"),
        ("a.xlf", XLIFF_2 % (' trgLang="de"', ""), "line 1: trgLang is de, but the model's is ja"),
        (
            "a.xlf",
            '<!DOCTYPE x [\n<!ENTITY e SYSTEM "other">]><xliff>&e;</xliff>',
            "line 2: write out the entity e",
        ),
        ("a.xml", "<book/>", "expected WMT's <dataset>"),
        ("a.xml", WMT % HYP, "line 2: this document already has"),
        ("a.sgm", "<doc>\n<seg>a\n<seg>b</seg>", "line 2: this <seg> has no </seg>"),
        ("a.po", 'msgid "a"\nmsgstr "b\n', "line 2: expected msgid"),
        ("a.po", 'msgid "a"\nmsgstr ""\n\nmsgid "c"\n', "line 4: expected a msgid and a msgstr"),
        ("a.md", "a\n\udcff", "line 2: not valid utf-8"),
        ("a.html", "\n" + "<b>a" * 200 + "</b>" * 200, "line 2: its markup is nested deeper"),
    ],
    ids=lambda value: value[:10],
)
def test_a_fault_is_named_with_its_line(tmp_path, name, text, message):
    (path := tmp_path / name).write_bytes(text.encode(errors="surrogateescape"))
    with pytest.raises(UserError, match=message):
        read_document(path, format_of(path), ("en", "ja"))


def test_segments_are_matched_by_id(tmp_path):
    def write(name, role, *ids):
        segments = "".join(f'<seg id="{one}">{role} {one}</seg>' for one in ids)
        (tmp_path / name).write_text(f'<dataset><doc id="d"><{role}>{segments}</{role}></doc></dataset>')
        return tmp_path / name, role

    found = read_matched([write("r.xml", "ref", 1, 2), write("h.xml", "hyp", 3, 2, 1)], "utf-8")
    assert found == [{"ref": ["ref 1", "ref 2"]}, {"hyp": ["hyp 1", "hyp 2"]}]
    with pytest.raises(UserError, match="lacks segment 2 of the document d"):
        read_matched([write("r.xml", "ref", 1, 2), write("h.xml", "hyp", 1)], "utf-8")


@pytest.mark.parametrize("name", ["sap-191.xlf", "errors.ja.po", "wmt-source.xml.xz", "wmt19.src.en.sgm"])
def test_real_documents_come_back_whole(shared, shout, tmp_path, name):
    path = shared / "data/documents" / name
    document = read_document(path, format_of(path), ("en", "ja"))
    data = lzma.decompress(path.read_bytes()) if name.endswith("xz") else path.read_bytes()
    assert document.written([None] * len(document.slots)) == data
    document.write(out := tmp_path / "out", (shout(slot.source) for slot in document.slots))
    if ".x" in name:
        ElementTree.parse(out)
    elif name.endswith(".po") and shutil.which("msgfmt"):
        subprocess.run(["msgfmt", "--check", "-o", tmp_path / "mo", out], check=True)


def test_scores_of_wmts_files_equal_those_of_their_text(shared, f2s, tmp_path):
    files = [shared / f"data/documents/wmt19.{name}.de.sgm" for name in ("output", "ref")]
    for path in files:
        lines = [
            line.partition(">")[2].removesuffix("</seg>")
            for line in path.read_text().split("\n")
            if "<seg" in line
        ]
        (tmp_path / path.stem).write_text("\n".join(lines))
    plain = [tmp_path / path.stem for path in files]
    scores = [
        f2s("score", hyp, "--ref", ref, "--lang", "de").stdout
        for hyp in (files[0], plain[0])
        for ref in (files[1], plain[1])
    ]
    assert len(set(scores)) == 1
