"""Shorthand for the readers' tests."""

from resolver.formats.files import ReadOptions, read_paths


def read(*paths, **options):
    return list(read_paths(paths, ReadOptions(**options), label=lambda path: path.name))


def read_one(folder, name, content, **options):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    [contents] = read(path, **options)
    return contents
