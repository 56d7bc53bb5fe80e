"""`earmark serve`."""

import os
import socket
from pathlib import Path

import click

from earmark.cli.score import MODEL_OPTIONS, fast_option, recogniser_option, with_options
from earmark.errors import InputError
from earmark.service.limits import Limits

_KEY_VARIABLE = "EARMARK_API_KEY"  # not read by click, which would take an empty one for none
_POSITIVE = click.IntRange(min=1)


@click.command(context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="Anyone who can reach this address can use the service.")
@click.option("--port", default=8762, type=click.IntRange(0, 65535), help="0 takes any free one.")
@with_options(MODEL_OPTIONS)
@recogniser_option
@fast_option
@click.option("--allow-origin", "origins", multiple=True, metavar="URL", help="Let this site's pages call the service.")
@click.option("--api-key", metavar="KEY", help=f"Refuse requests without it. {_KEY_VARIABLE} sets it out of sight.")
@click.option("--max-megabytes", default=Limits.megabytes, type=_POSITIVE, help="Of one request.")
@click.option("--max-seconds", default=Limits.seconds, type=click.IntRange(1, 1800), help="Of one recording.")
@click.option("--max-queue", default=Limits.queue, type=_POSITIVE, help="Requests that may wait their turn.")
def serve(
    host: str,
    port: int,
    model: Path | None,
    encoder: Path | None,
    lexicon: Path | None,
    recogniser: str | None,
    fast: bool,
    origins: tuple[str, ...],
    api_key: str | None,
    max_megabytes: int,
    max_seconds: int,
    max_queue: int,
) -> None:
    """Serve the practice page, and scoring over HTTP. No audio is kept."""
    import uvicorn

    from earmark.scoring.scorer import Scorer
    from earmark.service.access import Access
    from earmark.service.app import application

    access = Access(origins, os.environ.get(_KEY_VARIABLE) if api_key is None else api_key)
    scorer = Scorer.load(model, lexicon=lexicon, encoder=encoder, recogniser=recogniser, fast=fast)
    scorer.warm_up()
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms after its headers
    click.echo(f"Practise at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/", err=True)
    app = application(scorer, Limits(max_megabytes, max_seconds, max_queue), access)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
