import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footwise.errors import DataError
from footwise.pose import Pose
from footwise.projection import positions_of
from footwise.records import KINDS_OF, SceneClass
from footwise_tools.simulator.classes import ClassRenderer
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.renderer import CAMERAS
from footwise_tools.training.network.labels import (
    ANY_CLASS,
    class_set,
    narrowed,
    read_cluster_classes,
    read_regions,
)

REGIONS = """file,from_s,to_s,classes,outline
a.mp4,1.5,2,road or person,0 50 50 50 50 100 0 100
b.jpg,,,not road,
"""


@given(st.sets(st.sampled_from(SceneClass), min_size=1, max_size=5), st.sampled_from([str.lower, str.title]))
def test_a_label_allows_just_the_classes_that_it_names(members, case):
    words = case(" or ".join(member.name.replace("_", " ") for member in members))
    kinds = [kind for member in members for kind in KINDS_OF[member]]
    assert class_set(words) == sum(1 << kind for kind in kinds) == ANY_CLASS - class_set(f"Not {words}")


@given(st.integers(1, ANY_CLASS), st.integers(1, ANY_CLASS))
def test_narrowing_never_empties_or_widens_a_trusted_label(trusted, other):
    result = int(narrowed(np.uint16(trusted), np.uint16(other)))
    assert result and result | trusted == trusted and (result | other == other or not trusted & other)


@pytest.mark.parametrize(
    "resave",
    [
        str,
        lambda text: "My labels\n\n" + text.replace(",", ";").replace("1.5", "1,5").replace("road", "Road"),
    ],
)
def test_regions_are_painted_where_their_outlines_say(tmp_path, resave):
    (tmp_path / "regions.csv").write_text(resave(REGIONS))
    regions = read_regions(tmp_path / "regions.csv")
    (corner,), (whole,) = regions["a.mp4"], regions["b.jpg"]
    allowed = np.zeros((20, 20), np.uint16)
    whole.paint(allowed)
    corner.paint(allowed)
    assert (corner.from_s, corner.to_s, whole.from_s, whole.to_s) == (1.5, 2, 0, np.inf)
    assert (allowed[11:, :9] == class_set("person or road")).all()
    assert (allowed[:9] == class_set("not road")).all() and (allowed[:, 11:] == class_set("not road")).all()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("road or", "tarmac or", "line 2: 'tarmac' is not a class"),
        ("not road", "not any", "line 3: 'not any' leaves no class"),
        (" 0 100\n", " 0\n", "line 2: give the outline"),
        ("50 100 0", "50 140 0", "line 2: give the outline"),
        ("1.5,2", "3,2", "line 2: to_s comes before"),
        ("classes", "kind", "classes"),
    ],
)
def test_a_broken_table_of_regions_gets_one_line_that_names_the_cause(tmp_path, old, new, cause):
    (tmp_path / "regions.csv").write_text(REGIONS.replace(old, new))
    with pytest.raises(DataError, match=cause) as caught:
        read_regions(tmp_path / "regions.csv")
    assert "regions.csv" in str(caught.value) and "\n" not in str(caught.value)


@pytest.mark.parametrize("cluster", ["1", "3", "0.5", ""])
def test_a_cluster_that_is_repeated_or_does_not_exist_is_refused(tmp_path, cluster):
    (tmp_path / "clusters.csv").write_text(f"cluster,classes\n1,road\n{cluster},stairs\n")
    with pytest.raises(DataError, match="line 3: give each cluster once"):
        read_cluster_classes(tmp_path / "clusters.csv", 3)


def test_a_kind_lies_within_its_broad_class():
    assert class_set("stairs up or Stairs_Down") == class_set("stairs")
    assert class_set("carriageway or crossing or kerb") == class_set("road")
    assert class_set("vehicle or door or wall or water or sky or thing") == class_set("other")


@pytest.mark.parametrize(
    ("kind", "beyond_m", "up_m", "truth"),
    [
        ("kerb_down", -1, 0, "footway"),
        ("kerb_down", 2, -0.12, "carriageway or crossing"),
        ("stairs_up", 0.45, 0.32, "stairs_up"),
        ("dead_end", 0, 1, "wall or door or vehicle or sky or thing"),
        ("platform_edge", 5, -0.9, "wall or door or vehicle or sky or thing"),
    ],
)
def test_a_simulated_course_shows_its_true_classes(kind, beyond_m, up_m, truth):
    course, camera = Course(kind, 0), CAMERAS[66]
    pose = Pose(0, course.plan.length_m - 4, 1.6, 0, -15)
    x, y = positions_of((0, -up_m, course.plan.length_m + beyond_m), camera, pose)[0]
    sets = ClassRenderer(course, camera).class_sets(pose)
    assert sets[int(y * camera.height_px), int(x * camera.width_px)] == class_set(truth)
