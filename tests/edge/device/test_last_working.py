from pathlib import Path

import pytest

from footwise.device.last_working import last_working, load_whole_settings, remember
from footwise.errors import SettingsError

PROFILES = sorted((Path(__file__).parents[3] / "firmware_config" / "profiles").glob("*.toml"))
PI5 = PROFILES[-1].read_text()


@pytest.fixture
def boot(tmp_path, monkeypatch):
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path))

    def start(text, sound_failed=False, motors_failed=False):
        (tmp_path / "settings.toml").write_bytes(text.encode())
        settings, text = load_whole_settings(tmp_path / "settings.toml")
        remember(settings, text, sound_failed, motors_failed)
        return settings

    return start


@pytest.mark.parametrize("text", ["", "\n", "# Footwise\n", "[wearer]\n", "\0" * 512])
def test_a_file_with_no_setting_is_refused_even_at_the_first_boot(boot, text):
    with pytest.raises(SettingsError, match=r"no setting|not TOML"):
        boot(text)


@pytest.mark.parametrize("profile", PROFILES, ids=lambda path: path.stem)
def test_wherever_a_profile_is_cut_no_output_or_button_is_lost_in_silence(boot, tmp_path, profile):
    text = profile.read_text()
    whole, record, cut = boot(text), last_working(), tmp_path / "cut.toml"
    for length in range(len(text)):
        cut.write_text(text[:length])
        try:
            kept, _ = load_whole_settings(cut)
        except SettingsError:
            continue
        assert (kept.sound, kept.haptics, kept.device.buttons) == (
            whole.sound,
            whole.haptics,
            whole.device.buttons,
        )
    assert last_working() == record


@pytest.mark.parametrize(
    "edited",
    [
        PI5.replace('driver = "gpio"  #', 'driver = "none"  #'),
        PI5.replace("mark = 25\n", ""),
        PI5.replace('output = "USB"', '# output = "USB"'),
        PI5[: PI5.index("[log]")],
        PI5.replace("\n", "\r\n").rstrip(),
    ],
    ids=["no motors", "a button less", "the default card", "no last table", "saved on Windows"],
)
def test_an_edit_is_not_taken_for_a_cut(boot, edited):
    boot(PI5)
    assert boot(edited).haptics == last_working().haptics


def test_a_trial_can_be_taken_off_the_end(boot):
    boot(PI5 + '[log.trial]\nparticipant = "P1"\nroute = "A"\n')
    assert boot(PI5).log.trial is None


def test_the_end_of_the_file_is_its_last_line_and_not_its_last_table(boot):
    start = "[device]\nscene_rate_hz = 5\n[log]\ncap_mb = 9\n"
    boot(start + '[device.buttons]\ndriver = "gpio"\n')
    with pytest.raises(SettingsError, match=r"cut short.*device\.buttons\.driver.*outputs\.json"):
        boot(start)


def test_an_output_that_does_not_work_is_not_remembered(boot):
    worked = boot(PI5)
    boot(PI5.replace("USB", "UBS").replace("[17, 27, 22]", "[17, 39]"), sound_failed=True, motors_failed=True)
    assert (last_working().sound, last_working().haptics) == (worked.sound, worked.haptics)


def test_a_record_from_the_first_release_opens(boot, tmp_path):
    (tmp_path / "outputs.json").write_text(
        '{"sound":{"mono":true},"haptics":{"driver":"gpio","motors":[17,27]}}'
    )
    assert last_working().sound.mono and last_working().haptics.motors == (17, 27)
