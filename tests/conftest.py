from hypothesis import HealthCheck, Phase, settings

# The same examples on every run, and no verdict that depends on the machine's speed.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# For `make mutants`, which needs a failure but not its smallest example, and for `make fuzz`.
seeded = settings.get_profile("seeded")
settings.register_profile("unshrunk", seeded, phases=[Phase.explicit, Phase.generate])
settings.register_profile("long", seeded, derandomize=False, max_examples=2000, print_blob=True)
