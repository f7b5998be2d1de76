from pathlib import Path

import click

from footwise_tools.options import device_config_option, path_option, say_written


@click.command("tutorial")
@device_config_option
@path_option("--wav", help="Write it to a sound file, and play nothing.")
def command(config: Path | None, wav: Path | None) -> None:
    """Teach each cue, aloud and by touch.

    The words are also printed. Ctrl-C ends it.
    """
    from footwise.settings import load_settings
    from footwise_tools.common.outputs import OutputFiles
    from footwise_tools.trying.tutorial_player import play_tutorial, write_tutorial

    settings = load_settings(config)
    if wav:
        OutputFiles(wav=wav).refuse_to_overwrite(config)
        write_tutorial(settings, wav)
        say_written(wav)
    else:
        play_tutorial(settings, click.echo)
