from dimmix.cli import options
from dimmix.cli.commands import cluster


def command(seed: options.Seed = 0, out: options.Out = None, as_json: options.Json = False) -> None:
    """Cluster the velocities of 82 galaxies, which come with dimmix."""
    from dimmix.datasets import GALAXY_FILE

    if not as_json:
        print("Velocities of 82 galaxies, in 1000 km/s (Postman, Huchra and Geller 1986).\n")
    cluster.command(GALAXY_FILE, options.Run(seed, out, as_json), options.Reading())
