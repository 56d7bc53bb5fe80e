"""`earmark serve`."""

import socket
from pathlib import Path

import click

from earmark.cli.score import MODEL_OPTIONS, fast_option, with_options
from earmark.errors import InputError
from earmark.service.limits import Limits

_POSITIVE = click.IntRange(min=1)


@click.command(context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="Anyone who can reach this address can use the service.")
@click.option("--port", default=8762, type=click.IntRange(0, 65535), help="0 takes any free one.")
@with_options(MODEL_OPTIONS)
@fast_option
@click.option("--max-megabytes", default=Limits.megabytes, type=_POSITIVE, help="Of one request.")
@click.option("--max-seconds", default=Limits.seconds, type=click.IntRange(1, 1800), help="Of one recording.")
@click.option("--max-queue", default=Limits.queue, type=_POSITIVE, help="Requests that may wait their turn.")
def serve(
    host: str,
    port: int,
    model: Path | None,
    encoder: Path | None,
    lexicon: Path | None,
    fast: bool,
    max_megabytes: int,
    max_seconds: int,
    max_queue: int,
) -> None:
    """Serve the practice page, and scoring over HTTP. No audio is kept."""
    import uvicorn

    from earmark.scoring.scorer import Scorer
    from earmark.service.app import application

    scorer = Scorer.load(model, lexicon=lexicon, encoder=encoder, fast=fast)
    scorer.warm_up()
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms after its headers
    click.echo(f"Practise at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/", err=True)
    app = application(scorer, Limits(max_megabytes, max_seconds, max_queue))
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
