import ast
import subprocess
import sys
from pathlib import Path

from typer.main import get_command

from f2s.cli import JOBS, build_app
from f2s.languages import LANGUAGES

ROOT = Path(__file__).parents[1]


def test_only_a_languages_own_modules_compare_its_code():
    found = [
        f"{path}:{node.lineno}"
        for folder in ("f2s", "align", "lm", "rerank", "tune")
        for path in (ROOT / folder).rglob("*.py")
        if "languages" not in path.relative_to(ROOT).parts
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Compare | ast.MatchValue)
        and any(isinstance(part, ast.Constant) and part.value in LANGUAGES for part in ast.walk(node))
    ]
    assert not found


def test_the_neural_library_needs_no_extension_and_no_tokeniser():
    program = """
import importlib, pkgutil, sys
sys.modules.update(dict.fromkeys(["f2s._native", "fugashi", "jieba", "sacremoses"]))
import f2s.neural
for module in pkgutil.iter_modules(f2s.neural.__path__, "f2s.neural."):
    importlib.import_module(module.name)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_gpu_benchmark_needs_nothing_native_but_torch_and_numpy(tmp_path):
    for name, line in {"source": "a{0} b", "target": "c d{0}", "links": "0-1 1-0"}.items():
        (tmp_path / name).write_text("".join(line.format(at % 9) + "\n" for at in range(200)))
    blocked = ["f2s._native", "pydantic", "regex", "safetensors", "scipy"]
    program = f"import runpy, sys; sys.modules.update(dict.fromkeys({blocked})); "
    program += f"runpy.run_path({str(ROOT / 'scripts/benchmarks/neural.py')!r}, run_name='__main__')"
    sizes = "--updates=40", "--batch=200", "--width=16"
    subprocess.run(
        [sys.executable, "-c", program, "source", "target", "links", *sizes], check=True, cwd=tmp_path
    )


def test_help_lists_every_command_under_a_job(f2s):
    text = f2s("--help").stdout
    assert "Whole systems:" in text and "Others:" not in text


def test_a_command_that_loads_only_its_own_module_is_found_there():
    for name in " ".join(JOBS.values()).split():
        assert name in get_command(build_app(name)).commands
