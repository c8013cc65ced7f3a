from mixlab.course.exercises import Exercise, Part


def ordinary(rng):
    return [(rng.normal(30, 5, n).tolist(),) for n in (2, 10, 500)]


def clock_readings(rng):
    return [(rng.normal(1e9, 1, 50).tolist(),)]


EXERCISES = [
    Exercise(
        "spread",
        [
            Part("ordinary values", 7, shown=[([1.0, 3.0],)], draw=ordinary),
            Part("clock readings", 3, draw=clock_readings),
        ],
    )
]
