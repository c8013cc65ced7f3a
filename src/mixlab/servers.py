"""Starting JupyterLab and Voilà: on loopback, with a token, and with nothing fetched from the internet."""

import html
import os
import tempfile
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

# By default a message over 10 MiB closes the connection, and an oversized upload could not be told why.
SETTINGS = {"websocket_max_message_size": 256 * 2**20}
ENCRYPTED = "--MappingKernelManager.transport_encryption=auto"  # or other local users can listen to a kernel


def jupyterlab(folder: Path, notebook: str, options: Sequence[str] = ()) -> None:
    """Serve `folder` until Ctrl-C, with `notebook` open. `options` go to JupyterLab."""
    from jupyterlab.labapp import LabApp

    def no_news(_: object, page: dict) -> dict:
        page["disabledExtensions"] = [
            *page["disabledExtensions"],
            "@jupyterlab/apputils-extension:announcements",
        ]
        return page

    os.chdir(folder)
    LabApp.initialize_server(
        [
            "--ServerApp.ip=127.0.0.1",
            ENCRYPTED,
            "--ServerApp.allow_root=True",  # containers run as root
            f"--LabApp.default_url=/lab/tree/{notebook}",
            "--LabApp.extension_manager=readonly",
            *options,
        ],
        tornado_settings=SETTINGS | {"page_config_hook": no_news},
    ).start()


def voila(code: str, templates: Path, options: Sequence[str] = ()) -> None:
    """Serve a page that runs `code`, in a kernel of its own for each tab, until Ctrl-C."""
    os.environ["JUPYTER_PATH"] = os.pathsep.join(
        filter(None, [str(templates), os.environ.get("JUPYTER_PATH")])
    )
    import nbformat
    from voila.app import Voila

    with tempfile.TemporaryDirectory(prefix="mixlab-") as name:
        folder = Path(name)

        class Dashboard(Voila):
            def launch_browser(self) -> None:
                """Voilà leaves out the token. It goes in a private file, since others can read argv."""
                address = html.escape(f"{self.connection_url}?token={self.identity_provider.token}")
                (folder / "open.html").write_text(f'<meta http-equiv="refresh" content="0; url={address}">')
                threading.Thread(
                    target=webbrowser.open, args=[(folder / "open.html").as_uri()], daemon=True
                ).start()

        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python", "language": "python"}
        (folder / "served").mkdir()
        nbformat.write(notebook, folder / "served" / "mixlab.ipynb")
        Dashboard.launch_instance(
            [
                str(folder / "served" / "mixlab.ipynb"),
                "--Voila.ip=127.0.0.1",
                "--Voila.auto_token=True",
                ENCRYPTED,
                "--template=mixlab",
                "--show_tracebacks=True",
                *options,
            ],
            tornado_settings=SETTINGS,
        )
