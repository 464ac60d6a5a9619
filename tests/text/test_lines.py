import gzip
import lzma

import pytest

from f2s.errors import UserError
from f2s.text.lines import (
    MAX_LINE,
    count_parallel_lines,
    open_output,
    read_lines,
    read_parallel,
    split_tokens,
    write_lines,
)


@pytest.mark.parametrize(
    ("data", "lines"),
    [
        (b"", []),
        (b"\xef\xbb\xbf", []),
        (b"a\n\nb\n", ["a", "", "b"]),
        (b"a\r\n\r\nb", ["a", "", "b"]),
        (b"\xef\xbb\xbfa\n\xef\xbb\xbf\n\xef\xbb\xbfb\n", ["a", "", "b"]),
        ("a\rb\u2028c\u2029d\x85e\ff\0g\n".encode(), ["a\rb\u2028c\u2029d\x85e\ff\0g"]),
    ],
)
def test_only_lf_ends_a_line(tmp_path, data, lines):
    (tmp_path / "text").write_bytes(data)
    assert list(read_lines(tmp_path / "text")) == lines


@pytest.mark.parametrize("encoding", ["shift_jis", "euc-jp", "gb18030", "utf-16"])
def test_other_encodings_are_read_only_when_named(tmp_path, encoding):
    path = tmp_path / "text"
    path.write_bytes("abc\r\n京都へ\r\n".encode(encoding))
    assert list(read_lines(path, encoding)) == ["abc", "京都へ"]
    with pytest.raises(UserError, match=rf"text, line {1 if encoding == 'utf-16' else 2}: .*--encoding"):
        list(read_lines(path))


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz"])
def test_round_trip(tmp_path, suffix):
    lines = ["a\rb", "", "\u3000"]
    write_lines(tmp_path / f"text{suffix}", lines)
    assert list(read_lines(tmp_path / f"text{suffix}")) == lines


def test_a_gzip_header_holds_no_time(tmp_path):
    write_lines(tmp_path / "text.gz", ["a"])
    assert (tmp_path / "text.gz").read_bytes()[4:8] == bytes(4)


@pytest.mark.parametrize(("name", "compress"), [("text.gz", gzip.compress), ("text.xz", lzma.compress)])
def test_a_truncated_archive_is_an_error(tmp_path, name, compress):
    (tmp_path / name).write_bytes(compress(b"line\n" * 100)[:-10])
    with pytest.raises(UserError, match=f"cannot read .*{name}"):
        list(read_lines(tmp_path / name))


def test_the_limit_on_a_line(tmp_path):
    write_lines(tmp_path / "text", ["\ufeff" + "a" * MAX_LINE + "\r", "a" * (MAX_LINE + 1)])
    lines = read_lines(tmp_path / "text")
    assert len(next(lines)) == MAX_LINE
    with pytest.raises(UserError, match=r"line 2: .*1,000,000"):
        next(lines)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "text"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), open_output(path) as file:
        file.write("new")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_files_of_two_lengths_are_both_named(tmp_path):
    write_lines(tmp_path / "a", ["x"] * 3)
    write_lines(tmp_path / "b", ["x"] * 2)
    with pytest.raises(UserError, match=r"a has 3 lines but .*b has 2"):
        count_parallel_lines(tmp_path / "a", tmp_path / "b")


def test_tokens_split_at_ascii_spaces_and_tabs_only():
    assert split_tokens(" a\t\u3000  b\xa0c\fd ") == ["a", "\u3000", "b\xa0c\fd"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_its_mark_does_not_pass_for_utf_8(tmp_path, encoding):
    (tmp_path / "text").write_bytes("Plain English.\n".encode(encoding))
    with pytest.raises(UserError, match=r"line 1: not valid utf-8.*--encoding"):
        list(read_lines(tmp_path / "text"))
    assert list(read_lines(tmp_path / "text", encoding)) == ["Plain English."]


def test_a_file_with_old_mac_line_ends_is_not_taken_for_one_line(tmp_path):
    (tmp_path / "text").write_bytes(b"one\rtwo\r")
    with pytest.raises(UserError, match="carriage return alone"):
        list(read_lines(tmp_path / "text"))


def test_blank_lines_at_the_end_count_only_as_far_as_the_shortest_file(tmp_path):
    texts = {"a": ["x", ""], "b": ["y", "z", "", " "], "c": ["y", "", "z", ""]}
    a, b, c = (tmp_path / name for name in texts)
    for name, lines in texts.items():
        write_lines(tmp_path / name, lines)
    assert read_parallel(a, b) == [["x", ""], ["y", "z"]] and count_parallel_lines(b, a) == 2
    assert read_parallel(b, like=("trees", 3)) == [["y", "z", ""]]
    with pytest.raises(UserError, match=r"a has 2 lines but .*c has 4"):
        read_parallel(a, c)
