from pathlib import Path

import click

from footwise_tools.options import folder_option


@click.command("demo")
@folder_option("--out", default="footwise-demo", show_default=True, help="Where to write the video.")
def command(out: Path) -> None:
    """Make a video of a simulated route, taught and then followed.

    It needs no camera, sound card or data. The aid sees only the rendered pictures.
    """
    from footwise_tools.simulator.demo import make_demo

    video = out / "demo.mp4"
    outcome = make_demo(video)
    click.echo(f"The aid said: {' '.join(outcome.said)}")
    click.echo(
        f"The walker {'arrived' if outcome.has_arrived else 'did not arrive'}, and was at most "
        f"{outcome.furthest_m:.1f} m from the taught line. "
        f"Unaided, they went astray after {outcome.unaided_m:.0f} m."
    )
    click.echo(f"The video is {video.resolve()}")
    click.echo("Play it with headphones: the sound is what the aided walker heard. Walk towards the pulses.")
