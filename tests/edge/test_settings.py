import pytest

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


@pytest.mark.parametrize("hfov_deg", [0, 400, float("nan")])
def test_an_impossible_field_of_view_is_refused(hfov_deg):
    with pytest.raises(SettingsError, match="--hfov"):
        with_hfov(Settings(), hfov_deg)


def test_the_manual_lists_every_setting_as_it_is():
    assert PAGE.read_text(encoding="utf-8") == page(), "run python tools/settings_page.py"
