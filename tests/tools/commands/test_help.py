import pytest
from click.testing import CliRunner

from footwise_tools.cli import main


@pytest.mark.parametrize("group", [[], ["logs"], ["model"]])
def test_no_summary_is_cut_short_on_a_braille_display(group):
    result = CliRunner().invoke(main, [*group, "--help"], terminal_width=40)
    summaries = result.output.partition("Commands:")[2]
    assert summaries.strip()
    assert "..." not in summaries


def test_a_range_is_given_in_words(footwise):
    assert "<=" not in footwise("simulate", "--help").output
    assert "not in the range 1 to 256" in footwise("simulate", "--jobs", 0).output
