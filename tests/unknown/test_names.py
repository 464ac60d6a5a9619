from f2s.languages.ja.names import full_names, learn_readings

READINGS = {"仲0": {"naka": 13, "chu": 5}, "博1": {"hiro": 10}}


def test_readings_are_learned_from_known_given_names():
    readings = learn_readings(
        [
            "義満",
            "義政",
            "義経",
            "義一",
            "義和",
            "正満",
            "重政",
            "重経",
            "信長",
            "信玄",
            "家康",
            "家光",
            "京都",
            "食べ",
        ]
    )
    assert max(readings["義0"], key=readings["義0"].get) == "yoshi" and "京0" not in readings


def test_a_name_is_offered_whole_wherever_it_was_cut():
    (offer,) = full_names(["は", "池", "田仲", "博", "の"], READINGS, capitals=True)
    assert (offer.begin, offer.end, offer.outputs) == (1, 4, [["Nakahiro", "IKEDA"], ["Chuhiro", "IKEDA"]])
    assert offer.values[0] > offer.values[1]
    found = full_names(["池田", "仲", "博"], READINGS, capitals=False)
    assert [(one.begin, one.outputs[0]) for one in found] == [(0, ["Nakahiro", "Ikeda"]), (1, ["Nakahiro"])]


def test_nothing_is_offered_without_a_surname_or_for_a_whole_word():
    assert not list(full_names(["学校", "仲", "博"], READINGS, True))
    assert not list(full_names(["池田", "仲博"], READINGS, True))
