from pathlib import Path

import click

from footwise_tools.options import FOLDER


@click.command("demo")
@click.option(
    "--out",
    type=FOLDER,
    default="footwise-demo",
    show_default=True,
    metavar="DIR",
    help="Where to write the video.",
)
def command(out: Path) -> None:
    """Make a video of a simulated walk, unaided beside aided.

    It needs no camera, sound card or data. The aid sees only the rendered pictures.
    """
    from footwise_tools.simulator.demo import make_demo

    video = out / "demo.mp4"
    unaided, aided = make_demo(video)
    for record in (unaided, aided):
        click.echo(
            f"{record.guide.value.capitalize()}: {record.outcome.value.replace('_', ' ')} after "
            f"{record.duration_s:.0f} seconds. Times off the path: {record.scores['departures'][0]:.0f}."
        )
    unsure_s, walking_s = aided.scores["unsure"]
    click.echo(f"The aid was guiding for {1 - unsure_s / walking_s:.0%} of the walk.")
    click.echo(f"The video is {video.resolve()}")
    click.echo("Play it with headphones: the sound is what the aided walker heard. Walk towards the pulses.")
