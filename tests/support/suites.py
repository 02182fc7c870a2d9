"""The problems of a folder of the public data, which has a folder for each domain."""

from sofai.sweep._kinds.planning_domains import find_domain


def problems_in(folder):
    """Each problem's name, its domain file and its own file."""
    files = sorted(file for file in folder.glob("*/*.pddl") if "domain" not in file.name)
    return [(f"{file.parent.name}/{file.stem}", find_domain(file), file) for file in files]
