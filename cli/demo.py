"""Choose a folder for the simulated city, and make it there."""

from pathlib import Path

from crimecast.errors import CrimecastError
from crimecast.project import Project
from crimecast.sources.simulated.city import write_city


def make_demo(folder: Path) -> Path:
    """A folder that holds anything else gets a `demo` subfolder, so no file is overwritten."""
    for candidate in (folder, folder / "demo"):
        project = Project.at(candidate)
        if project.config_path.exists() and project.config.simulated:
            return candidate
        if not project.folder.exists() or not any(project.folder.iterdir()):
            project.folder.mkdir(parents=True, exist_ok=True)
            write_city(project.folder)
            print(f"Made a simulated city in {project.folder}.")
            return candidate
    raise CrimecastError(
        f"{folder.resolve()} and its `demo` folder both hold other files. Name an empty folder "
        "with --project."
    )
