import shutil

import pytest
import torch

from f2s.neural.sentences import Sentences
from f2s.restyle.couplet.rhymes import RhymeDictionary, lexicon_of, read_lexicon
from f2s.restyle.couplet.sounds import Reading
from f2s.restyle.couplet.text import Pieces, last_word, words_of
from f2s.restyle.couplet.writer import restricted
from f2s.restyle.loading import load
from f2s.restyle.settings import Sampling

METHODS = ["forward", "backward"]


def best_rhymes(dictionary, word):
    return next(filter(None, dictionary.rhymes(word)))


@pytest.mark.parametrize(
    ("spellings", "rhyme"),
    [
        (["²j'ɛʈːa", "j ɛ r t a", "jˈærta"], "erta"),
        (["goːɖ", "ɡ oː r d", "/ɡˈo:rd/"], "oːrd"),
        (["plan'eːt", "p l a n eː t"], "eːt"),
    ],
)
def test_lexicons_of_different_conventions_agree(spellings, rhyme):
    assert {Reading.of(ipa).rhyme for ipa in spellings} == {rhyme}


def test_rhyme_goes_by_sound_and_stress(toys):
    rows = [
        ("planet", "plan'eːt"),
        ("planet", "pl'ɑːnɛt"),
        ("vet", "veːt"),
        ("hanet", "h'ɑːnɛt"),
        ("taket", "t'ɑːkɛt"),
        ("viss", "vɪsː"),
    ]
    dictionary = RhymeDictionary([lexicon_of([*toys.lexicon, *rows])])
    assert best_rhymes(dictionary, "fleece") == ["gris", "is", "pris"]
    assert best_rhymes(dictionary, "planet") == ["hanet", "vet"]
    assert best_rhymes(dictionary, "hjärta") == ["smärta"]
    assert not dictionary.rhyme("gris", "gris")
    assert not any("sol" in group for group in dictionary.rhymes("sol"))


def test_a_word_in_no_lexicon_gets_a_predicted_sound(toys):
    dictionary = RhymeDictionary([lexicon_of(toys.lexicon)])
    assert best_rhymes(dictionary, "svärta") == ["hjerta", "hjärta", "smärta"]
    assert best_rhymes(dictionary, "brand") == ["hand", "land", "strand"]
    assert next(filter(None, dictionary.rhymes("sol", ["stol", "koll"]))) == ["stol"]
    assert best_rhymes(dictionary, "xq")


def test_an_ending_a_letter_or_a_compound_of_the_word_is_no_rhyme():
    rows = [
        ("två", "tvoː"),
        ("k", "koː"),
        ("på", "poː"),
        ("ögon", "ˈøːgɔn"),
        ("någon", "nˈoːgɔn"),
        ("glasögon", "glˈɑːsˌøːgɔn"),
    ]
    dictionary = RhymeDictionary([lexicon_of([*rows, ("förnöta", "fˈœrnœtˌa"), ("frälsta", "frˈɛlstˌa")])])
    assert best_rhymes(dictionary, "två") == ["på"]
    assert best_rhymes(dictionary, "ögon") == ["någon"]
    assert best_rhymes(
        RhymeDictionary([lexicon_of([("ordet", "'uːɖɛt"), ("bordet", "b'uːɖɛt"), ("det", "deːt")])]), "ordet"
    ) == ["bordet"]
    assert not dictionary.rhyme("förnöta", "frälsta")


def test_an_old_spelling_is_the_same_word():
    trusted = [("vad", "vɑːd"), ("rad", "rɑːd"), ("liv", "liːv"), ("kniv", "kniːv"), ("tariff", "tar'iːf")]
    dictionary = RhymeDictionary([lexicon_of(trusted), lexicon_of([("lif", "lˈiːf")])])
    assert (best_rhymes(dictionary, "hvad"), best_rhymes(dictionary, "lif")) == (["rad"], ["kniv"])


def test_a_rhyme_that_a_lexicon_disputes_comes_last(toys):
    dictionary = RhymeDictionary(
        [lexicon_of(toys.lexicon), lexicon_of([("gris", "griːs"), ("pris", "prɪs")])]
    )
    assert best_rhymes(dictionary, "gris") == ["fleece", "is"]


def test_the_real_lexicons_rhyme_fleece_with_gris(shared):
    paths = [
        shared / f"data/rewriting/rhyme-sv/lexicon-{name}.tsv.xz"
        for name in ("folkets", "wikipron", "espeak")
    ]
    dictionary = RhymeDictionary([lexicon_of(read_lexicon(path)) for path in paths])
    assert "gris" in best_rhymes(dictionary, "fleece")


def test_each_kind_of_sampling_keeps_what_its_definition_says():
    def kept(**limits):
        weights, tokens = restricted(
            torch.tensor([[0.05, 0.5, 0.15, 0.3]]).log(), Sampling(**{"top_p": 1, **limits})
        )
        return set(tokens[weights > 0].tolist())

    assert (kept(), kept(top_k=3), kept(top_p=0.7)) == ({0, 1, 2, 3}, {1, 2, 3}, {1, 3})
    assert kept(typical=0.2) == {3}  # Its surprise of 1.20 is the nearest to the entropy of 1.14.


def check_answers(system, toys):
    firsts = ["Jag ser en fleece!", "nu kommer din hand", "Där står min brand,"]
    seconds = list(system.rewrite(firsts))
    ends = list(map(last_word, seconds))
    assert ends[0] in ("gris", "is", "pris")
    assert ends[1] in ("land", "strand")
    assert ends[2] in ("hand", "land", "strand")
    assert [line[0].isupper() for line in seconds] == [True, False, True]
    assert not any(words_of(line) in map(words_of, toys.verse) for line in seconds)
    assert list(system.rewrite(firsts[1:2])) == seconds[1:2]


@pytest.mark.parametrize("method", METHODS)
def test_answers_rhyme_and_are_new(models, toys, method):
    check_answers(load(models("couplet"), method=method), toys)


@pytest.mark.parametrize("cell", ["lstm", "transformer"])
def test_the_scores_of_search_are_the_models_own(toys, tmp_path, cell):
    writer = load(toys.couplet(tmp_path / "model", cell=cell, updates=60)).writer
    first, rhymes = ["jag", "ser", "en", "gris"], ["is", "pris", "fleece"]
    with torch.no_grad():
        found = {
            "forward": writer.forward(first, rhymes, 4),
            "backward": writer.backward(first, rhymes, Sampling(top_k=3), torch.Generator().manual_seed(0)),
        }
        for method, lines in found.items():
            best = max(lines, key=lambda line: line.score)
            prompt, whole = (writer.pieces.encode(text, method) for text in ([first], [first, best.words]))
            before, after = writer.network(Sentences.of([prompt, whole])).tolist()
            assert best.score == pytest.approx((after - before) / (len(whole) - len(prompt)), abs=1e-4)


def test_a_pretrained_model_is_fine_tuned_and_then_not_needed(toys, tmp_path):
    transformers = pytest.importorskip("transformers")
    theirs, tokenizer = tmp_path / "theirs", Pieces.learn(" ".join(toys.verse).split(), 300).tokenizer
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(theirs)
    config = transformers.GPT2Config(
        vocab_size=280, n_embd=16, n_layer=1, n_head=2, bos_token_id=0, eos_token_id=0
    )
    transformers.GPT2LMHeadModel(config).save_pretrained(theirs)
    model = toys.couplet(tmp_path / "model", pretrained=str(theirs), pretrained_rate=0.01)
    shutil.rmtree(theirs)
    for method in METHODS:
        check_answers(load(model, method=method), toys)


def test_figures_are_those_counted_by_hand(models, toys):
    figures = load(models("couplet")).measure(
        ["en gris", "en hand", "en brand", "en sol"], ["på is", "en sol", "i ett land", toys.verse[1]]
    )
    assert (figures["in_one_lexicon"], figures["training_lines"], figures["words"]) == (3, 1, 2.75)
    assert (figures["rhyme_by_every_lexicon"], figures["rhyme_on_last_stress"]) == (
        pytest.approx(100 / 3),
        50,
    )


def test_evaluation_keeps_a_line_for_each_line(models, tmp_path):
    (tmp_path / "test").write_text("en gris\n\nⅣ\n")
    lines, figures = load(models("couplet")).evaluate(tmp_path / "test")
    assert (list(map(bool, lines)), figures["lines"]) == ([True, False, True], 2)
