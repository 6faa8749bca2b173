"""What docs/performance.md and the README's chart show: the configurations, and each table's rows."""

from dataclasses import dataclass

from measure import OPERATIONS, SCENES, Configuration

RELEASE = Configuration("release", "-O2 -DNDEBUG")
DEBUG = Configuration("debug", "-O0")
NATIVE = Configuration("native", "-O3 -march=native -DNDEBUG")
COMPILED_RELEASE = Configuration("compiled-release", RELEASE.flags, "vicinity::compiled")
COMPILED_DEBUG = Configuration("compiled-debug", DEBUG.flags, "vicinity::compiled", "Debug")


@dataclass(frozen=True)
class Row:
    benchmark: str
    label: str


@dataclass(frozen=True)
class Table:
    """It goes between `<!-- name -->` and `<!-- end -->` on the page."""

    name: str
    configuration: Configuration
    programs: list[str]
    rows: list[Row]
    repeats: int = 5


@dataclass(frozen=True)
class ChartRow:
    """One rival's ratio, in a benchmark that one of the tables has."""

    configuration: Configuration
    benchmark: str
    rival: str
    label: str


DEBUG_FRAMES = [
    Row("survivors/float/5000", "Survivors, 5,000 enemies"),
    Row("fluid/float/50000", "Fluid, 50,000 particles"),
]
GRID_FRAME = [Row("cube/float/100000", "Rebuild and all neighbors, 3D")]

TABLES = [
    # The headline figures take long enough to outlast a busy spell of a shared machine.
    Table("Whole frames", RELEASE, SCENES, repeats=25, rows=[
        Row("survivors/float/300", "Survivors, 300 enemies"),
        Row("survivors/float/5000", "Survivors, 5,000 enemies"),
        Row("battle/fixed/4000", "Battle, 4,000 units"),
        Row("fluid/float/50000", "Fluid, 50,000 particles"),
        Row("zone-server/float/21000", "Zone server, 21,000 entities"),
    ]),
    Table("Whole frames on the tree", RELEASE, SCENES, rows=[
        Row("survivors-tree/float/300", "Survivors, 300 enemies"),
        Row("survivors-tree/float/5000", "Survivors, 5,000 enemies"),
        Row("battle-tree/fixed/4000", "Battle, 4,000 units"),
    ]),
    Table("Crowds", RELEASE, ["vicinity_bench_crowds"], rows=[
        *(Row(f"crowd-pairs-{n}-{d}d/float/5000", f"All pairs, {d}D, {n} neighbor{'s' * (n > 1)} a point")
          for d in (2, 3) for n in (1, 4, 10, 30)),
        Row("crowd-nearest-1/float/5000", "Each point's nearest, 2D"),
        Row("crowd-nearest-8/float/5000", "Its nearest 8"),
        Row("clumps-nearest-8/float/5000", "The same in clumps of 25, far apart"),
    ]),
    Table("Whole frames in Debug", DEBUG, SCENES, rows=DEBUG_FRAMES),
    Table("Whole frames in Debug, compiled", COMPILED_DEBUG, SCENES, rows=DEBUG_FRAMES),
    Table("Neighbor grid", NATIVE, OPERATIONS, rows=[
        Row("cube/float/100000", "Rebuild and all neighbors, 3D"),
        Row("square/float/100000", "In 2D"),
        Row("flocks/float/100000", "In 3D, in 64 flocks, far apart"),
        Row("boids/float/100000", "In 3D, with a boid's steering"),
        Row("few/float/64", "In 3D, for 64 points"),
        Row("few/float/256", "In 3D, for 256 points"),
        Row("cube-pairs/float/100000", "Rebuild and all pairs, 3D"),
    ]),
    Table("Neighbor grid with no -march", RELEASE, ["vicinity_bench_grid"], rows=GRID_FRAME),
    Table("Neighbor grid with no -march, compiled", COMPILED_RELEASE, ["vicinity_bench_grid"], rows=GRID_FRAME),
    Table("Quadtree and octree", NATIVE, OPERATIONS, rows=[
        Row("towns-radius/float/100000", "A radius query"),
        Row("towns-of-boxes/float/100000", "A box query among boxes"),
        Row("towns-nearest/float/100000", "The nearest 8"),
        Row("rare-layer/float/100000", "The nearest on a layer that 1 in 1,000 are on"),
        Row("two-armies/float/4000", "The nearest enemy, in two armies of 2,000"),
        Row("eight-nearest/float/100000", "Everyone's nearest 8, in one pass"),
        Row("narrow-world/float/100000", "All pairs in a world 1 unit wide"),
        Row("shots-in-camps/float/100000", "Points against three times as many spheres, in camps of 100"),
        Row("short-casts/float/1000", "A 20 m cast among 1,000 boxes, 2D"),
        Row("long-casts/float/100000", "A long ray's first hit, 3D"),
        Row("frustum-1/float/100000", "A frustum that holds 1% of the boxes"),
        Row("frustum-9/float/100000", "One that holds 9%"),
        Row("frustum-25/float/100000", "One that holds 25%"),
        Row("broad-phase-2d/float/10000", "Move 10,000 boxes and find all pairs, 2D"),
        Row("broad-phase-3d/float/10000", "The same in 3D"),
        Row("contacts-2d/float/10000", "Move a tenth of them and list contact events, 2D"),
        Row("contacts-3d/float/10000", "The same in 3D"),
        Row("towns-move/float/100000", "Move every point"),
        Row("towns-move-few/float/100000", "Move 1 point in 100"),
        Row("towns-insert/float/100000", "Insert a point"),
        Row("towns-bulk/float/100000", "Build in bulk"),
        Row("new-origin/float/50000", "Shift the origin of 50,000 boxes, 3D"),
    ]),
    Table("Interest and regions", NATIVE, OPERATIONS, rows=[
        Row("interest/float/100000", "A tick of 5,000 perceivers, all moving"),
        Row("interest-few/float/100000", "The same with 1 in 100 moving"),
        Row("zones-nested-tiled/float/100000", "An agent's step over nested rectangles"),
        Row("zones-flat-gaps/float/100000", "Over 10,000 rectangles side by side"),
        Row("city/double/100000", "Over 3,136 small polygons in 64 large ones"),
        Row("real-outlines/double/7343", "Over real countries and provinces, 7,343 agents"),
    ]),
    Table("Real levels", RELEASE, ["vicinity_bench_levels"], rows=[
        Row("sight-lines/float/10000", "A sight line between two things of a Freedoom level, against its walls"),
        Row("mesh-rays/float/10000", "A ray's first hit among the triangles of a level"),
        Row("mesh-steps/float/300", "A step of each of 300 capsules through them"),
    ]),
    Table("Snapshots", RELEASE, ["vicinity_bench_snapshots"], rows=[
        Row("load-grid/float/100000", "Load a grid"),
        Row("load-tree/float/100000", "Load a quadtree"),
        Row("load-interest/float/100000", "Load an interest manager with 5,000 perceivers"),
        Row("load-contacts/float/100000", "Load a contact tracker"),
        Row("load-regions/float/100000", "Load a region tree"),
        Row("load-tracker/float/100000", "Load a region tracker"),
        Row("save-tree/float/100000", "Save a quadtree"),
        Row("save-interest/float/100000", "Save the interest manager"),
    ]),
    Table("Two threads", NATIVE, OPERATIONS, rows=[
        Row("cube-two-threads/float/100000", "The grid's rebuild and all neighbors, 3D"),
        Row("interest-two-threads/float/100000", "An interest tick, all moving"),
    ]),
]

# Every row of the tables that has one of these libraries for a rival is here, but for variants of one row.
CHART = {
    "Whole frames, against a grid made by hand for that game": [
        ChartRow(RELEASE, "survivors/float/300", "hand-made", "Survivors, 300 enemies"),
        ChartRow(RELEASE, "survivors/float/5000", "hand-made", "Survivors, 5,000 enemies"),
        ChartRow(RELEASE, "battle/fixed/4000", "hand-made", "Battle, 4,000 units"),
        ChartRow(RELEASE, "fluid/float/50000", "hand-made", "Fluid, 50,000 particles"),
        ChartRow(RELEASE, "zone-server/float/21000", "hand-made", "Zone server, 21,000 entities"),
    ],
    "Single jobs, against the library that you might pick instead": [
        ChartRow(RELEASE, "cube/float/100000", "nanoflann", "Every point's neighbors"),
        ChartRow(RELEASE, "crowd-nearest-8/float/5000", "nanoflann", "Every point's nearest 8"),
        ChartRow(NATIVE, "towns-radius/float/100000", "nanoflann", "A radius query"),
        ChartRow(NATIVE, "towns-nearest/float/100000", "nanoflann", "One point's nearest 8"),
        ChartRow(NATIVE, "two-armies/float/4000", "nanoflann for each layer", "One unit's nearest enemy"),
        ChartRow(NATIVE, "rare-layer/float/100000", "nanoflann for each layer", "The nearest on a rare layer"),
        ChartRow(NATIVE, "towns-of-boxes/float/100000", "Boost", "A box query"),
        ChartRow(NATIVE, "towns-insert/float/100000", "Boost", "An insert"),
        ChartRow(NATIVE, "towns-bulk/float/100000", "Boost", "A bulk build"),
        ChartRow(NATIVE, "real-outlines/double/7343", "Boost", "Which province an agent is in"),
        ChartRow(RELEASE, "sight-lines/float/10000", "Box2D", "A sight line among walls"),
        ChartRow(NATIVE, "broad-phase-3d/float/10000", "Bullet", "The broad phase"),
        ChartRow(RELEASE, "mesh-steps/float/300", "Bullet", "A capsule's step through a mesh"),
        ChartRow(RELEASE, "mesh-rays/float/10000", "Embree", "A ray through a mesh"),
        ChartRow(NATIVE, "long-casts/float/100000", "Embree", "A long ray through boxes"),
    ],
}

# Benchmarks of the tables above, whose bytes for each item are shown.
MEMORY_CONFIGURATION = NATIVE
MEMORY = [
    Row("cube/float/100000", "A point in the grid, 3D"),
    Row("towns-radius/float/100000", "A point in the quadtree"),
    Row("towns-of-boxes/float/100000", "A box in the quadtree"),
    Row("interest/float/100000", "An entity in the interest manager, with its share of the views"),
    Row("zones-nested-tiled/float/100000", "An agent in the tracker, four regions deep"),
]

# Each configuration gets a pair of columns.
BUILD_COST_CONFIGURATIONS = [RELEASE, COMPILED_RELEASE]
BUILD_COST_FILES = {
    "neighbor_grid.cpp": "The neighbor grid",
    "quadtree.cpp": "The quadtree",
    "interest_manager.cpp": "The interest manager",
    "regions.cpp": "The region tree and the tracker",
    "all_five.cpp": "All five classes",
    "nanoflann.cpp": "nanoflann, for comparison",
}
