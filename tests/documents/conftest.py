import pytest

from f2s.markup.inline import parse_line
from f2s.markup.projection import carry_over
from f2s.markup.runs import Written, all_spans, render, runs_in, template_of


@pytest.fixture(scope="session")
def shout():
    """A translator into capitals, which leaves each tag where it is."""

    def translate(source):
        template, written = template_of([parse_line(source) if isinstance(source, str) else source]), {}
        for run in runs_in(template):
            same = Written(run.text, {span: (span.begin, span.end) for span in all_spans(run.spans)})
            upper = carry_over(run, same, run.text.replace("\0", "").strip())
            written[run] = Written(upper.text.upper().replace(run.prefix.upper(), run.prefix), upper.places)
        return render(template, written)

    return translate
