import click


@click.command()
def dashboard() -> None:
    raise NotImplementedError


@click.command()
def export() -> None:
    raise NotImplementedError
