import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footwise.errors import SettingsError
from footwise.settings import Settings, load_settings, with_hfov
from tools.settings_page import PAGE, page


def saved(tmp_path, content):
    path = tmp_path / "footwise.toml"
    path.write_bytes(content)
    return path


def test_an_empty_file_gives_the_defaults(tmp_path):
    assert load_settings(saved(tmp_path, b"")) == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = saved(tmp_path, "# Größe\r\n[wearer]\r\ncamera_height_m = 2\r\n".encode(encoding))
    assert load_settings(path).wearer.camera_height_m == 2.0


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"[wearer]\ncamera_hieght_m = 1.5", "camera_hieght_m"),
        (b"[waerer]\ncamera_height_m = 1.5", "waerer"),
        (b"[wearer]\ncamera_height_m = 160", "wearer.camera_height_m"),
        (b"[wearer]\ncamera_height_m = nan", "wearer.camera_height_m"),
        (b"[wearer]\ncamera_height_m = 'tall'", "wearer.camera_height_m"),
        (b"[wearer]\ncamera_height_m = 1,5", "line 2"),
        ("[wearer]".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(tmp_path, content, named):
    with pytest.raises(SettingsError, match=named) as raised:
        load_settings(saved(tmp_path, content))
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        ("[log]\ncamera.rotation_deg = 180", 'move that line under [camera], without the "camera."'),
        ("[log]\nmono = true", "`mono` under [sound]"),
        ("camera_height_m = 1.5", "`camera_height_m` under [wearer]"),
        ("[Wearer]", "the nearest is [wearer]"),
        ("[trial]", "the nearest is [log.trial]"),
        ("[haptics]\ndrivr = 'gpio'", "the nearest is `driver` under [haptics]."),
        ("[log]\n[sound]\n[log]\n", "line 3, '[log]', repeats an earlier table"),
        ("[sound]\nvolume = 1\nvolume = 0.5", "line 3, 'volume = 0.5', repeats"),
        ("[sound]\nmono = True\n", "line 2, 'mono = True', is not TOML"),
        ("[sound]\nmono =\u00a0true\n", "'mono =\\xa0true'"),
        ("[sound]\nmono = 'true'", "`sound.mono` must be `true` or `false`, without quotes"),
        ("[wearer]\ncamera_height_m = 160", "`wearer.camera_height_m` must be 0.5 to 2.3"),
        ("[log]\npictures = 'all'", 'must be `"marks"`, `"none"`, `"walk"` or `"walk-jpeg"`'),
        ("[log]\njpeg_quality = 60.5", "must be 50 to 100, as a whole number"),
        ("[log.trial]\nparticipant = 1\nroute = 'A'", "must be text, in double quotes"),
        ("[log.trial]\nroute = 'A'", "under [log.trial], add the setting `participant`"),
        ("[haptics]\nmotors = '17, 27'", "must be a list: 0 to 40, in square brackets"),
        ("[haptics]\nmotors = [17, 99]", "`haptics.motors` must be a list: 0 to 40"),
        ("[haptics]\ndriver = 'gpio'", "under [haptics], `motors` must list two to five"),
        ("[log]\ntrial = true", "write [log.trial] on a line of its own"),
    ],
)
def test_a_newcomers_mistake_gets_its_remedy(tmp_path, content, remedy):
    with pytest.raises(SettingsError, match=re.escape(remedy)):
        load_settings(saved(tmp_path, content.encode()))


@given(st.lists(st.sampled_from([*"[]=.,'\"\n\r{}", "log", "trial", "haptics", "motors", " = 1", "\\n"])))
def test_any_text_is_read_or_refused_in_one_line(tmp_path_factory, pieces):
    try:
        load_settings(saved(tmp_path_factory.getbasetemp(), "".join(pieces).encode()))
    except SettingsError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize("hfov_deg", [0, 400, float("nan")])
def test_an_impossible_field_of_view_is_refused(hfov_deg):
    with pytest.raises(SettingsError, match="--hfov"):
        with_hfov(Settings(), hfov_deg)


def test_the_manual_lists_every_setting_as_it_is():
    assert PAGE.read_text(encoding="utf-8") == page(), "run python tools/settings_page.py"
