"""Data goes one way, and so do imports."""

import ast
import os
import subprocess
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

import footwise

EDGE = Path(footwise.__file__).parent
TOOLS = Path(import_module("footwise_tools").__file__).parent
TESTS = Path(__file__).parent
WORKSTATION = {
    "footwise_tools",
    "jinja2",
    "joblib",
    "onnx",
    "scipy",
    "skl2onnx",
    "sklearn",
    "torch",
    "tqdm",
}
CLOCKS_AND_DEVICES = {
    "asyncio",
    "datetime",
    "multiprocessing",
    "random",
    "socket",
    "subprocess",
    "threading",
    "time",
}
MAY_IMPORT = {
    "capture": set(),
    "vision": set(),
    "motion": set(),
    "mapping": {"motion"},
    "guidance": {"vision", "motion", "mapping"},
    "attention": {"vision", "motion", "mapping", "guidance"},
    "output": set(),
    "fieldlog": set(),
    "settings": set(),
    "routes": {"vision"},
    "core": {"vision", "motion", "mapping", "guidance", "attention", "routes"},
    "device": {"capture", "core", "vision", "routes", "output", "fieldlog"},
}
TOOLS_IN_ORDER = ["common", "simulator", "logs", "trying", "training", "bench", "commands"]


def nodes_of(part, package):
    files = [*(package / part).rglob("*.py"), *package.glob(f"{part}.py")]
    assert files
    return (node for file in files for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))))


def imports_of(part, package=EDGE):
    for node in nodes_of(part, package):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def modules_loaded_by(code, **environment):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        text=True,
        check=True,
        env=os.environ | environment,
    )
    return set(done.stdout.splitlines()[-1].split())


def test_the_wearable_never_imports_the_workstation():
    assert not {name.split(".")[0] for name in imports_of(".")} & WORKSTATION


@pytest.mark.parametrize("package", [EDGE, TOOLS])
def test_no_source_imports_the_tests(package):
    assert "tests" not in {name.split(".")[0] for name in imports_of(".", package)}


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_each_part_imports_only_what_lies_upstream(part):
    parts = {name.split(".")[1] for name in imports_of(part) if name.startswith("footwise.")}
    assert parts & MAY_IMPORT.keys() <= MAY_IMPORT[part] | {part, "settings"}


def test_each_group_of_tools_imports_only_those_before_it():
    assert {path.parent.name for path in TOOLS.glob("*/__init__.py")} == set(TOOLS_IN_ORDER)
    for place, group in enumerate(TOOLS_IN_ORDER):
        later = tuple(f"footwise_tools.{name}" for name in TOOLS_IN_ORDER[place + 1 :])
        assert [name for name in imports_of(group, TOOLS) if name.startswith(later)] == []


@pytest.mark.parametrize(
    "part", ["core", "schedule", "vision", "motion", "mapping", "guidance", "attention", "routes"]
)
def test_the_core_has_no_clock_thread_or_device(part):
    assert not {name.split(".")[0] for name in imports_of(part)} & CLOCKS_AND_DEVICES


def test_training_takes_only_labelled_frames_from_the_simulator():
    names = {
        name for part in ("network", "gaze", "outlines") for name in imports_of(f"training/{part}", TOOLS)
    }
    assert {name for name in names if name.startswith("footwise_tools.simulator")} == {
        "footwise_tools.simulator.labelled.labelled_frames"
    }


def test_only_the_bench_command_imports_a_benchmark():
    parts = [path.stem for path in TOOLS.iterdir() if path.suffix == ".py" or (path / "__init__.py").exists()]
    parts += [f"commands/{file.stem}" for file in TOOLS.glob("commands/*.py")]
    users = {
        part
        for part in parts
        if any(name.startswith("footwise_tools.bench") for name in imports_of(part, TOOLS))
    }
    assert users == {"bench", "commands", "commands/bench"}
    assert not [name for name in imports_of(".", TESTS) if name.startswith("footwise_tools.bench")]


def test_one_class_name_means_one_class():
    nodes = [*nodes_of(".", EDGE), *nodes_of(".", TOOLS)]
    counts = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in counts.items() if count > 1 and not name.startswith("_")] == []


def test_no_function_serves_only_the_tests():
    nodes = [*nodes_of(".", EDGE), *nodes_of(".", TOOLS)]
    used = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    commands = {
        node.name for node in functions if ".command" in " ".join(map(ast.unparse, node.decorator_list))
    }
    unused = {node.name for node in functions if not node.name.startswith("__")} - used - commands
    assert unused == {"get_command"}  # click calls it


def test_help_loads_nothing_heavy():
    loaded = modules_loaded_by("from footwise_tools.cli import main; main(['--help'], standalone_mode=False)")
    assert "footwise_tools.commands.run" in loaded
    assert not loaded & {"cv2", "numpy", "onnxruntime"}


def test_a_live_camera_loads_no_video_decoder():
    assert "av" not in modules_loaded_by("import footwise.capture.sources, footwise.device.aid")


def test_only_training_a_network_needs_pytorch():
    names = [".".join(file.relative_to(TOOLS.parent).with_suffix("").parts) for file in TOOLS.rglob("*.py")]
    others = [
        name
        for name in names
        if not name.startswith(("footwise_tools.training.network.", "footwise_tools.bench."))
    ]
    assert "torch" not in modules_loaded_by("\n".join(f"import {name}" for name in others))


def test_running_a_model_leaves_no_telemetry_behind(tmp_path):
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "ORT_DISABLE_TELEMETRY": "0"}
    code = "import os, footwise\nassert os.environ['ORT_DISABLE_TELEMETRY'] == '1'\nfootwise.load_model()"
    assert "onnxruntime" in modules_loaded_by(code, **home)
    assert not list(tmp_path.iterdir())


def test_every_public_name_resolves():
    assert [getattr(footwise, name).__name__ for name in footwise.__all__] == footwise.__all__


def test_the_simulators_names_in_the_released_manual_still_work():
    from footwise_tools.simulator.courses import Course
    from footwise_tools.simulator.gait import open_loop
    from footwise_tools.simulator.kinds import CueSource
    from footwise_tools.simulator.renderer import CAMERAS, Renderer
    from footwise_tools.simulator.walk import SimulatedWalk

    course = Course("roadside", seed=0)
    renderer, (t_s, pose) = Renderer(course, CAMERAS[66]), next(open_loop(course, fps=15))
    assert renderer.render(pose, t_s).shape[:2] == renderer.walkable(pose, t_s).shape
    assert next(iter(SimulatedWalk(course, CueSource.PERFECT))).stance.along_m < course.plan.length_m
