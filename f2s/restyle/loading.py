"""Opening a model of any of the three kinds."""

import os
from pathlib import Path

from f2s.errors import UserError
from f2s.neural.device import choose_device, running_on
from f2s.neural.settings import DeviceName
from f2s.restyle.couplet.model import Couplet
from f2s.restyle.folder import RewritingModel
from f2s.restyle.formality.model import Formality
from f2s.restyle.quatrain.model import Quatrain
from f2s.restyle.settings import Method, Sampling, Style
from f2s.restyle.system import System


def load(
    path: str | os.PathLike[str],
    *,
    to: Style | None = None,
    method: Method | None = None,
    sampling: Sampling = Sampling(),
    device: DeviceName = "auto",
    threads: int = 1,
) -> System:
    """`to` is for formality, where the default is formal. `method` and `sampling` are for couplets."""
    folder, where = RewritingModel.open(Path(path)), choose_device(device)
    kind = folder.manifest.kind
    if to and kind != "formality":
        raise UserError(f"--to is for formality, and {path} is a {kind} model")
    if (method or sampling != Sampling()) and kind != "couplet":
        raise UserError(
            f"--method and the options of sampling are for couplets, and {path} is a {kind} model"
        )
    if method == "forward" and sampling != Sampling():
        raise UserError("the forward method does not sample: leave out the options of sampling")
    with running_on(where, threads):
        if kind == "quatrain":
            return Quatrain(folder, where, threads)
        if kind == "couplet":
            return Couplet(folder, where, threads, method or "backward", sampling)
        return Formality(folder, where, threads, to or "formal")
