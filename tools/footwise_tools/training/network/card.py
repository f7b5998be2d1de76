"""What a card says of a scene network and its training."""

from collections.abc import Mapping, Sequence

from footwise.vision.model import Model, load_model
from footwise_tools.training.export import cards
from footwise_tools.training.network.backbones import REVISIONS, STUDENT_BACKBONE, TEACHER_BACKBONE
from footwise_tools.training.network.distillation import Hyperparameters
from footwise_tools.training.network.recipe import TrainingRecipe, read_recipe, shipped_recipe_folder
from footwise_tools.training.network.samples import Sample

_NETWORK = """\
It sorts each cell of the picture into footway or floor, road, crossing, kerb, stairs up, stairs down, soft
ground, person, vehicle, door, wall, water, sky and other. It also says which way is up, and how surely.
It is MobileNetV3-Small under a light decoder. It learned the classes and features that a teacher, DINOv2
under a small head, gives on real pictures, and the true classes of the simulator's development courses.
It learned which way is up from a virtual camera, turned inside pictures whose tilt was measured from their
upright edges or from the filmer's trail.
It took one run of {hyper.steps:,} steps of {hyper.batch} pictures, with seed {hyper.seed}."""
_TUNED = "\n\nIt was then tuned on the outlines below"
_IMITATED = """\
Two linear SVMs, on wavelet features and the scene network's inner maps, learned on this model's pictures
to answer as those of {model} do.
Its card says what gaze they learned from, none of it outdoor walking."""
_REBUILDING = """\
With the sources in the folder `DATA`:

```sh
footwise rebuild DATA --seed {hyper.seed} --out footwise.onnx
```

Another processor or library version rounds differently, and gives a like model with other bytes."""
_BACKBONES = [
    (f"{name} at {REVISIONS[name][:12]}", use, credit, "Apache-2.0")
    for name, use, credit in (
        (TEACHER_BACKBONE, "the teacher's features", "DINOv2: Oquab and others, Meta AI, 2023"),
        (STUDENT_BACKBONE, "the network's first weights", "Ross Wightman's timm, from ImageNet-1k"),
    )
]


def of_recipe(
    recipe: TrainingRecipe, sets: Sequence[Sequence[Sample]], hyper: Hyperparameters
) -> dict[str, str]:
    sources = zip(recipe.sources, sets, strict=True)
    rows = [
        (one.folder, f"{len(samples):,} pictures", one.full_credit, one.terms) for one, samples in sources
    ]
    sections = {
        cards.NETWORK: _NETWORK.format(hyper=hyper),
        cards.PRIORITY: recipe.gaze_notes
        if recipe.gaze
        else _IMITATED.format(model=cards.described(load_model())),
        cards.SOURCES: cards.sources_table([*_BACKBONES, *rows]),
        cards.NOTES: cards.as_notes(recipe.notes),
    }
    is_shipped = recipe == read_recipe(shipped_recipe_folder()) and hyper.steps == recipe.steps
    return sections | {"Rebuilding": _REBUILDING.format(hyper=hyper) * is_shipped}


def of_outlines(counts: Mapping[str, int], hyper: Hyperparameters, base: Model, notes: str) -> dict[str, str]:
    sections = cards.inherited(base, notes)
    tuning = f", last for {hyper.steps:,} steps with seed {hyper.seed}, from {cards.described(base)}."
    sections[cards.NETWORK] = sections[cards.NETWORK].partition(_TUNED)[0] + _TUNED + tuning
    rows = [
        (name, f"{count:,} outlined photos", "its trainer's", "not recorded")
        for name, count in counts.items()
    ]
    return sections | {cards.SOURCES: cards.sources_table(rows, sections[cards.SOURCES])}
