def test_stages_by_hand_restore_the_text(f2s, tmp_path):
    text = 'The monk didn\'t see the well-known temple.\n\n"Kyoto" is in Japan.\n'
    tokens, truecaser = tmp_path / "トークン 1", tmp_path / "truecaser"
    f2s("tokenize", "--lang", "en", "-o", tokens, stdin=text)
    f2s("train-truecaser", tokens, "-o", truecaser)
    plain = f2s("tokenize", "--lang", "en", "--truecaser", truecaser, stdin=text).stdout
    assert plain == 'the monk didn \'t see the well @-@ known temple .\n\n"@ Kyoto " is in Japan .\n'
    assert f2s("detokenize", "--lang", "en", "--recase", stdin=plain).stdout == text


def test_other_encodings_need_the_option(f2s):
    text = "本を読む\r\n\u3000\r\n前\r後".encode("shift_jis")
    assert "line 1: not valid utf-8" in f2s("tokenize", "--lang", "ja", stdin=text, fails=True).stderr
    assert (
        f2s("tokenize", "--lang", "ja", "--encoding", "shift_jis", stdin=text).stdout
        == "本 を 読む\n\n前 後\n"
    )


def test_mistakes_are_refused(f2s, tmp_path):
    path = tmp_path / "text"
    path.write_text("Keep me.\n")
    assert "also an input" in f2s("tokenize", "--lang", "en", "-i", path, "-o", path, fails=True).stderr
    assert path.read_text() == "Keep me.\n"
    assert "has capitals" in f2s("detokenize", "--lang", "ja", "--recase", fails=True).stderr
