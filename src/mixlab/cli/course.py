import click


@click.command()
def lab() -> None:
    raise NotImplementedError


@click.command()
def release() -> None:
    raise NotImplementedError
