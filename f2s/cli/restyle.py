"""f2s restyle"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from f2s.cli import rating
from f2s.cli.options import ALL_CORES, Encoding, Input, Output, Threads
from f2s.files import check_output
from f2s.neural.settings import DeviceName
from f2s.progress import progress
from f2s.text.lines import name_of, read_lines, write_lines

if TYPE_CHECKING:
    from f2s.restyle.system import System

commands = typer.Typer()
restyle = typer.Typer(
    help="Rewrite within one language: quatrains, couplets and formality.", no_args_is_help=True
)
train = typer.Typer(
    help="Train a system. After an interruption, the same command goes on.", no_args_is_help=True
)
commands.add_typer(restyle, name="restyle")
restyle.add_typer(train, name="train")
restyle.add_typer(rating.commands)


Out = Annotated[Path, typer.Option(metavar="MODEL", help="The model's folder.")]
Preset = Annotated[str, typer.Option(help="default, or paper: the published sizes, for a GPU.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting.")
]
Model = Annotated[Path, typer.Argument(help="A folder from f2s restyle train.")]
To = Annotated[
    Literal["formal", "informal"] | None, typer.Option(help="Formality: the style.  [default: formal]")
]
Method = Annotated[
    Literal["forward", "backward"] | None, typer.Option(help="Couplets: the search.  [default: backward]")
]
TopK = Annotated[int | None, typer.Option(help="Backward sampling draws from this many tokens.")]
TopP = Annotated[float | None, typer.Option(help="Of those, from the likeliest that make up this share.")]
Typical = Annotated[
    float | None, typer.Option(help="Of those, from the most typical that make up this share.")
]
Seed = Annotated[int | None, typer.Option(help="Seeds backward sampling.")]
Device = Annotated[DeviceName, typer.Option(help="Where the network runs.")]


def _files(help: str) -> Any:
    return typer.Option(metavar="FILE", help=f"{help} Repeat it for more.")


def _lines(paths: list[Path] | None, lang: str, encoding: str) -> list[str]:
    from f2s.restyle.texts import read_text

    return [line for path in paths or () for line in read_text(path, lang, encoding) if line]


@train.command()
def quatrain(
    poems: Annotated[list[Path], _files("Quatrains of seven-character lines, a poem a line.")],
    prose: Annotated[list[Path], _files("Vernacular Chinese, a passage a line.")],
    rhymes: Annotated[
        Path, typer.Option(metavar="FILE", help="The Pingshui table: character, tone class, group.")
    ],
    out: Out,
    preset: Preset = "default",
    assignments: Assignments = None,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Vernacular Chinese to a classical quatrain, from poems and prose that are unrelated."""
    from f2s.restyle.quatrain.form import TABLE_COLUMNS
    from f2s.restyle.quatrain.train import train_quatrain
    from f2s.restyle.settings import QuatrainSettings
    from f2s.restyle.texts import read_columns

    settings = QuatrainSettings.from_options(preset, assignments or ())
    table = read_columns(rhymes, TABLE_COLUMNS, encoding)
    train_quatrain(
        _lines(poems, "zh", encoding), _lines(prose, "zh", encoding), table, out, settings, threads
    )


@train.command()
def couplet(
    verse: Annotated[list[Path], _files("Swedish verse, with a blank line between stanzas.")],
    lexicon: Annotated[
        list[Path], _files("Words and their IPA, parted by a tab. Give the most trusted first.")
    ],
    out: Out,
    prose: Annotated[list[Path] | None, _files("Swedish prose to pre-train on, a paragraph a line.")] = None,
    preset: Preset = "default",
    assignments: Assignments = None,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """The second line of a rhymed Swedish couplet."""
    from f2s.restyle.couplet.rhymes import read_lexicon
    from f2s.restyle.couplet.train import train_couplet
    from f2s.restyle.settings import CoupletSettings
    from f2s.restyle.texts import read_text

    settings = CoupletSettings.from_options(preset, assignments or ())
    lexicons = [read_lexicon(path, encoding) for path in lexicon]
    lines = [line for path in verse for line in (*read_text(path, "sv", encoding), "")]
    train_couplet(lines, _lines(prose, "sv", encoding), lexicons, out, settings, threads)


@train.command()
def formality(
    lang: Annotated[
        str, typer.Option(help="The language's code. ja and zh are segmented, and others split into words.")
    ],
    out: Out,
    pairs: Annotated[list[Path] | None, _files("Informal text, a tab, and its formal rewrite.")] = None,
    informal: Annotated[list[Path] | None, _files("Informal sentences without pairs.")] = None,
    formal: Annotated[list[Path] | None, _files("Formal sentences without pairs.")] = None,
    preset: Preset = "default",
    assignments: Assignments = None,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Informal text to formal, and back."""
    from f2s.restyle.formality.model import read_pairs
    from f2s.restyle.formality.train import train_formality
    from f2s.restyle.settings import FormalitySettings

    settings, lang = FormalitySettings.from_options(preset, assignments or ()), lang.strip().lower()
    rows = [row for path in pairs or () for row in read_pairs(path, lang, encoding)]
    train_formality(
        rows, _lines(informal, lang, encoding), _lines(formal, lang, encoding), lang, out, settings, threads
    )


def _load(
    model: Path, output: Path | None, input: Path | None, sampling: dict[str, Any], **options: Any
) -> "System":
    from f2s.restyle.loading import load
    from f2s.restyle.settings import Sampling

    check_output(output, input, *model.glob("**/*"))
    given = {key: value for key, value in sampling.items() if value is not None}
    return load(model, sampling=Sampling.from_user(given), **options)


@restyle.command()
def apply(
    model: Model,
    input: Input = None,
    output: Output = None,
    to: To = None,
    method: Method = None,
    top_k: TopK = None,
    top_p: TopP = None,
    typical: Typical = None,
    seed: Seed = None,
    device: Device = "auto",
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Rewrite text: one line in, one line out."""
    sampling = {"top_k": top_k, "top_p": top_p, "typical": typical, "seed": seed}
    system = _load(model, output, input, sampling, to=to, method=method, device=device, threads=threads)
    write_lines(output, progress(system.rewrite(read_lines(input, encoding), name_of(input)), "Rewriting"))


@restyle.command()
def evaluate(
    model: Model,
    test: Annotated[Path, typer.Argument(help="Pairs, parted by a tab. For couplets, first lines.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Keep the rewritten lines here.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    to: To = None,
    method: Method = None,
    top_k: TopK = None,
    top_p: TopP = None,
    typical: Typical = None,
    seed: Seed = None,
    device: Device = "auto",
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Rewrite a test set, and measure the result."""
    from tabulate import tabulate

    sampling = {"top_k": top_k, "top_p": top_p, "typical": typical, "seed": seed}
    system = _load(model, output, test, sampling, to=to, method=method, device=device, threads=threads)
    lines, figures = system.evaluate(test, encoding)
    if output:
        write_lines(output, lines)
    rows = [
        (name.replace("_", " "), f"{value:.2f}" if isinstance(value, float) else value)
        for name, value in figures.items()
    ]
    table = tabulate(rows, tablefmt="plain", disable_numparse=True, missingval="-")
    write_lines(None, [json.dumps(figures) if as_json else table])
