"""Starting JupyterLab and Voilà: on loopback, with a token, and with nothing fetched from the internet."""

import os
from collections.abc import Sequence
from pathlib import Path


def jupyterlab(folder: Path, notebook: str, options: Sequence[str] = ()) -> None:
    """Serve `folder` until Ctrl-C, with `notebook` open. `options` go to JupyterLab."""
    from jupyterlab.labapp import LabApp

    os.chdir(folder)
    LabApp.launch_instance(
        [
            "--ServerApp.ip=127.0.0.1",
            "--ServerApp.allow_root=True",  # containers run as root
            f"--LabApp.default_url=/lab/tree/{notebook}",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
            *options,
        ]
    )
