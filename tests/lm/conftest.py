import pytest

from f2s.text.lines import read_lines


class Arpa(dict):
    """Each n-gram's log10 probability and back-off."""

    def __init__(self, path):
        rows = (line.split("\t") for line in read_lines(path) if "\t" in line)
        for row in rows:
            self[tuple(row[1].split(" "))] = float(row[0]), float(row[2]) if row[2:] else 0.0

    def log10(self, context, word):
        if (*context, word) in self:
            return self[*context, word][0]
        return self.get(context, (0, 0))[1] + self.log10(context[1:], word)


@pytest.fixture(scope="session")
def read_arpa():
    return Arpa
