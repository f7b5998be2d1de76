import stat
from dataclasses import replace

import pytest
from msgspec import structs

from footwise.errors import RouteError
from footwise.routes import file
from footwise.routes.file import (
    RouteNote,
    RouteView,
    TaughtRoute,
    append_record,
    begin_recording,
    read_route,
    save_route,
)
from footwise.routes.shape import RouteShape
from footwise.routes.store import RouteStore


def view(index, yaw_deg=0.0, heading_deg=0.0):
    angles = {"yaw_deg": yaw_deg, "pitch_deg": -15, "roll_deg": 0, "heading_deg": heading_deg}
    return RouteView(t_s=index / 2, walked_m=index * 0.5, hfov_deg=66, vfov_deg=41, jpeg=b"picture", **angles)


ROUTE = TaughtRoute("home", tuple(map(view, range(6))), (RouteNote(1.0, "Kerb down"),))


def test_a_saved_route_reads_back_the_same_and_is_private(tmp_path):
    save_route(ROUTE, path := tmp_path / "home.route")
    read = read_route(path)
    assert (read.name, read.views, read.notes, read.is_whole) == ("home", ROUTE.views, ROUTE.notes, True)
    assert read.digest() == read_route(path.rename(tmp_path / "renamed.route")).digest()
    assert stat.S_IMODE((tmp_path / "renamed.route").stat().st_mode) == 0o600


def test_any_cut_or_changed_byte_is_a_clear_error(tmp_path):
    """The first line has no checksum, so every value is tried there. Elsewhere, each bit is flipped."""
    whole, path = ROUTE.content(), tmp_path / "bad.route"
    for at, byte in enumerate(whole):
        changes = range(1, 256) if at <= whole.index(b"\n") else [1 << bit for bit in range(8)]
        changed = [whole[:at] + bytes([byte ^ change]) + whole[at + 1 :] for change in changes]
        for content in (whole[:at], *changed):
            path.unlink(missing_ok=True)  # writing over a file makes some file systems sync it
            path.write_bytes(content)
            with pytest.raises(RouteError, match=r"bad\.route is (damaged|not a route|in route format)"):
                read_route(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"Footwise route 2\n", "newer than 1; update Footwise"),
        (replace(ROUTE, views=ROUTE.views[::-1]).content(), "out of order"),
        (replace(ROUTE, views=ROUTE.views[:2]).content(), "a few steps"),
        (replace(ROUTE, views=(*ROUTE.views, view(9, float("nan")))).content(), "damaged"),
        (replace(ROUTE, notes=ROUTE.notes * (file.MAX_NOTES + 1)).content(), "teach it in parts"),
    ],
    ids=["newer", "disordered", "short", "nan", "many notes"],
)
def test_a_route_past_its_limits_is_refused_with_the_cause(tmp_path, content, cause):
    (path := tmp_path / "odd.route").write_bytes(content)
    with pytest.raises(RouteError, match=cause):
        read_route(path)


@pytest.mark.parametrize("tail", [b"", b"\0" * 64])
def test_a_pulled_battery_keeps_a_recording_up_to_its_last_whole_view(tmp_path, tail):
    begin_recording(path := tmp_path / "cut.route")
    ends = []
    for one in ROUTE.views:
        append_record(path, one)
        ends.append(path.stat().st_size)
    content = path.read_bytes()
    for size in range(ends[3], len(content) + 1):
        path.write_bytes(content[:size] + tail)
        cut = read_route(path)
        assert cut.views == ROUTE.views[: sum(end <= size for end in ends)] and not cut.is_whole


@pytest.mark.parametrize(
    ("course_deg", "words"),
    [
        (lambda along_m: 0, []),
        (lambda along_m: -90 * (along_m > 10), ["Turn left"]),
        (lambda along_m: 35 * (along_m > 8) + 170 * (along_m > 20), ["Bear right", "Turn sharp right"]),
        (lambda along_m: 25 * (10 < along_m < 11.5) - 25 * (12 < along_m < 13.5), []),  # round someone
        (lambda along_m: 2 * along_m, []),
    ],
)
def test_turns_come_from_the_way_walked_however_the_head_swings(course_deg, words):
    swings_deg = [30 * (-1) ** (index // 5) for index in range(60)]
    views = [view(index, course_deg(index / 2) + by, -by) for index, by in enumerate(swings_deg)]
    assert [turn.words for turn in RouteShape(views).turns] == words


def test_the_way_to_the_line_is_towards_it():
    shape = RouteShape([view(index, 40) for index in range(30)])
    assert shape.bearing_deg(5, 0, 3) == pytest.approx(40)
    assert shape.bearing_deg(5, 3, 3) == pytest.approx(-5)
    assert shape.bearing_deg(shape.length_m, -3, 3) == pytest.approx(85)


def test_installing_never_replaces_another_route_or_leaves_the_folder(tmp_path):
    store = RouteStore(tmp_path)
    assert store.install(ROUTE) == store.install(replace(ROUTE, name="HOME")) == store.find("Home.route")
    with pytest.raises(RouteError, match="Another route is installed as home"):
        store.install(replace(ROUTE, views=(*ROUTE.views, structs.replace(view(7), jpeg=b"other"))))
    for name in ("../home", ".home", " ", "a\nb", "x" * 99):
        with pytest.raises(RouteError, match="cannot name a route"):
            store.install(replace(ROUTE, name=name))
    assert stat.S_IMODE(store.folder.stat().st_mode) == 0o700
    store.remove("home")
    assert not list(store.folder.iterdir())


def test_walking_moves_the_place_by_its_projection_on_the_line():
    shape = RouteShape([view(index, 90 * (index > 20)) for index in range(40)])
    assert shape.after_walking(3, 0.2, 1.0, 30) == pytest.approx((0.866, 0.7), abs=0.01)
    advance_m, right_m = shape.after_walking(9, 1.0, 1.0, 90)  # across the inside of the corner
    assert advance_m > 2.5 and 0.8 < right_m < 1.5  # rounding the corner moves the second leg a little
    advance_m, right_m = shape.after_walking(9, 0.0, 3.0, 0)  # straight on past it
    assert advance_m < 2.5 and right_m < -1.5
