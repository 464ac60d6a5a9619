import pytest

from f2s.errors import UserError
from f2s.text.dictionaries import read_dictionary, read_glossary

TERMS = [("金閣寺", "Golden Pavilion"), ("日本語", "Japanese"), ("株式会社", "Co., Ltd.")]
TSV = "金閣寺\tGolden Pavilion\n日本語\tJapanese\n株式会社\tCo., Ltd.\n"
CSV = '金閣寺,Golden Pavilion\n日本語,Japanese\n株式会社,"Co., Ltd."\n'


@pytest.fixture
def save(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "terms.txt"
        path.write_bytes(text.encode(encoding))
        return path

    return write


def flat(path, src="ja", trg="en", encoding="utf-8"):
    return [f"{source}={target}" for source, target in read_dictionary(path, src, trg, encoding)]


def test_edict(save):
    path = save(
        "　？？？ /EDICT/Created: today/\n"
        "東 [あずま] /(n) (arch) the east country/\n"
        "東 [ひがし] /(n) east (direction (not a wind))/(P)/\n"
        "走る [はしる] /(v5r,vi) (1) to run/to dash/(exp) (2) to the point/\n"
        "林檎 [りんご] /(n) (uk) {food} apple/\n"
        "色 [いろ] /(n) colo(u)r/\n"
        "空 [から] /\n"
        "キム /(s) Kim (Korean/English)/\n",
        "euc-jp",
    )
    assert flat(path, encoding="euc-jp") == [
        *("東=east", "東=the east country", "走る=run", "走る=dash", "走る=to the point"),
        *("りんご=apple", "林檎=apple", "色=color", "キム=Kim"),
    ]


def test_edict2_from_english_prefers_first_senses_and_common_spellings(save):
    path = save(
        "猫 [ねこ] /(n) (1) cat/(n) (2) geisha/(P)/EntL1X/\n"
        "藝者(oK);芸者(P);芸妓 [げいしゃ(藝者;芸者)(P);げいぎ(芸妓)] /(n) geisha/(P)/EntL2/\n"
    )
    assert flat(path, "en", "ja") == ["cat=猫", "geisha=芸者", "geisha=芸妓", "geisha=藝者", "geisha=猫"]


def test_eijiro(save):
    path = save(
        "■kettle  {名-1} : 〔湯を沸かす〕やかん、湯沸｛ゆわ｝かし◆注記、その二■・Boil it. 沸かして。\n"
        "■kettle : 【レベル】4、【＠】ケトル\n"
        "■polish  {他動} : 《家事》～を磨く、～に…を塗る\n"
        "■kettles : ＝<→kettle>\n"
        "■急須 : teapot●small pot〔茶の〕\n"
    )
    assert flat(path, "en", "ja") == [
        *("kettle=やかん", "kettle=湯沸かし", "polish=磨く", "teapot=急須", "small pot=急須"),
    ]
    assert flat(path)[:2] == ["やかん=kettle", "湯沸かし=kettle"]


def test_a_table_loses_its_notes_and_serves_both_directions(save):
    path = save("大臣 (古代)\tOomi (a post (old))\n大臣\tminister\n関数（数学）\tf(x)\n")
    assert flat(path) == ["大臣=minister", "大臣=Oomi", "関数=f(x)"]
    assert flat(path, "en", "ja") == ["Oomi=大臣", "minister=大臣", "f(x)=関数"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("文件\tファイル\n", "ファイル=文件"),
        ("手紙\t信\n", "手紙=信"),
        ("zh\tja\n信\t手紙\n", "手紙=信"),
        ("English,Chinese,Japanese\nletter,信,手紙\n", "手紙=信"),
    ],
)
def test_japanese_and_chinese_columns(save, text, expected):
    assert flat(save(text), "ja", "zh") == [expected]


@pytest.mark.parametrize("text", ["猫 [ねこ] /(n) cat/\n", "猫\tthe small cat\n" * 3])
def test_a_dictionary_of_other_languages_is_refused(save, text):
    with pytest.raises(UserError, match=r"terms\.txt.*English"):
        flat(save(text), "ja", "zh")


@pytest.mark.parametrize(
    "text",
    [
        TSV,
        CSV,
        TSV.replace(" ", "\xa0").replace("\n", "\0\n"),
        TSV.replace("\t", ";"),
        "\ufeff" + TSV.replace("\n", "\r\n").rstrip(),
        "".join(f'"{source}"\t"{target}"\n' for source, target in TERMS),
        "\n\t\n" + TSV.replace("\n", "\t\t\n\t\t\t\n"),
        "".join(f"\t {source}\u3000\t{target} \n" for source, target in TERMS),
        "sep=;\n" + TSV.replace("\t", ";"),
        '\ufeff"sep=|"\r\n' + TSV.replace("\t", "|"),
        "# Our terms, by hand; do not sort\n#draft\n" + TSV + "# The end\n",
        "# Our terms, version 2\n# 用語集,\n" + CSV,
        "# source,target\n" + CSV,
        TSV + "未定\t#N/A\n#REF!\tlost\n",
        "Source term\tTarget term\n" + TSV,
        "Our terms,\n,\n日本語,English\n" + CSV,
        "Our terms, by hand\n\nja\ten\n" + TSV + "ja\ten\n" + TSV,
        "id\ttarget\tsource\tnote\n" + "".join(f'1\t{t}\t{s}\t"two\nlines"\n' for s, t in TERMS),
    ],
)
def test_spreadsheets_give_the_clean_result(save, text):
    assert read_glossary(save(text)) == TERMS
    assert list(read_dictionary(save(text), "ja", "en")) == TERMS


@pytest.mark.parametrize("separator", "\t,")
def test_a_term_may_start_with_a_hash(save, separator):
    terms = [("#include", "インクルード"), ("# of items", "項目数")]
    assert read_glossary(save("".join(separator.join(term) + "\n" for term in terms))) == terms


@pytest.mark.parametrize("text", ["", "\ufeff", "\r\n", ",\n", "sep=,\n", "# None yet\n", "source\ttarget\n"])
def test_an_empty_glossary_has_no_terms(save, text):
    assert read_glossary(save(text), languages=("ja", "en")) == []


def test_a_glossary_keeps_quotes_and_notes(save):
    terms = [("五型", '5" disk'), ("茶経", '"Chakyo" (a book)'), ("開", '"open'), ("閉", 'close"')]
    text = "".join(f"{source}\t{target}\n" for source, target in terms) + '引用\t"""quoted"""\n'
    assert read_glossary(save(text)) == [*terms, ("引用", '"quoted"')]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("猫 [ねこ] /cat/\n\n犬 [いぬ] dog\n", "line 3: expected an EDICT row"),
        ("犬 [いぬ /dog/\n猫 [ねこ] /cat/\n", "line 1: expected an EDICT row"),
        ("猫 /cat/\r犬 /dog/", "line 1: expected an EDICT row"),
        ("■cat : 猫\n■dog 犬\n", "line 2: expected an EIJIRO row"),
        ("猫\tcat\n犬 dog\n", "line 2: expected a source term, a tab and a target term.*missing"),
        ("猫\tcat\n\tdog\n", "line 2: .*missing"),
        ("My terms\n猫\tcat\n", "line 1: .*title"),
        ("猫,cat\n会社,Co., Ltd.\n", "line 2: .*3 cells"),
        ('猫,cat\n犬,"dog\n鳥,bird\n', "line 2: .*quoting"),
        ('猫,"small\ncat"\n', "line 1: .*line break"),
        ("猫\tcat\r犬\tdog\r", "line 1: .*carriage return"),
        ("猫;cat,kitten\n", "commas or semicolons"),
        ("id,zh,en\n1,猫,cat\n", "line 1: cannot tell which"),
    ],
)
def test_malformed_rows(save, text, message):
    with pytest.raises(UserError, match=rf"terms\.txt.*{message}"):
        flat(save(text))


def test_a_glossary_with_languages_serves_both_directions(save):
    assert read_glossary(save(TSV), languages=("ja", "en")) == TERMS
    assert read_glossary(save(TSV), languages=("en", "ja")) == [term[::-1] for term in TERMS]


def test_a_glossary_cannot_give_a_term_two_translations(save):
    with pytest.raises(UserError, match=r"line 3: .* on line 1"):
        read_glossary(save("猫\tcat\n犬\tdog\n猫\tkitten\n"))


def test_wikipedia_titles(shared):
    path = shared / "data/kftt/titles.tsv.xz"
    pairs = set(read_dictionary(path, "ja", "en"))
    assert len(pairs) > 13_900 and ("吉富駅", "Yoshitomi Station") in pairs
    assert {(ja, en) for en, ja in read_dictionary(path, "en", "ja")} == pairs
