"""Writes and reads Cube files, from the format's description and apart from Waitline's code."""

import gzip
import io
import struct
import tarfile
import xml.etree.ElementTree as xml
import zlib
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

CODES = {"DOUBLE": "d", "MINDOUBLE": "d", "MAXDOUBLE": "d", "UINT64": "Q", "INT64": "q"}
CODES |= {"INT8": "b", "UINT16": "H", "INT32": "i"}
ROLES = {"!$omp parallel": "parallel", "!$omp implicit": "implicit barrier"}


@dataclass
class Metric:
    """`values` maps call paths, with ; between their names, to an exclusive value a location."""

    name: str
    values: dict
    type: str = "DOUBLE"
    unit: str = "sec"
    inclusive: bool = False
    children: list = field(default_factory=list)


def children(paths, parent):
    return [path for path in paths if path.rpartition(";")[0] == parent]


def depth_first(paths, parent=""):
    return [one for child in children(paths, parent) for one in [child, *depth_first(paths, child)]]


def children_together(paths):
    return [
        one
        for root in children(paths, "")
        for one in [root]
        + [child for path in [root, *depth_first(paths, root)] for child in children(paths, path)]
    ]


def region_text(number, name, is_root):
    paradigm = "mpi" if name.startswith("MPI_") else "openmp" if "$omp" in name else "compiler"
    role = next((role for start, role in ROLES.items() if name.startswith(start)), "function")
    paradigm, role = ("measurement", "artificial") if is_root else (paradigm, role)
    return (
        f'<region id="{number}" mod="app.c" begin="7" end="-1"><name>{escape(name)}</name>'
        f"<paradigm>{paradigm}</paradigm><role>{role}</role></region>"
    )


def anchor_text(paths, metrics, ids, ranks, threads):
    def metric_text(metric):
        return (
            f'<metric id="{ids[metric.name]}" type="{"IN" if metric.inclusive else "EX"}CLUSIVE">'
            f"<uniq_name>{metric.name}</uniq_name><dtype>{metric.type}</dtype>"
            f"<uom>{metric.unit}</uom>{''.join(map(metric_text, metric.children))}</metric>"
        )

    def path_text(path):
        below = "".join(map(path_text, children(paths, path)))
        return f'<cnode id="{paths.index(path)}" calleeId="{3 * paths.index(path)}">{below}</cnode>'

    regions = [
        region_text(3 * number, path.rpartition(";")[2], ";" not in path)
        for number, path in enumerate(paths)
    ]
    # The ranks come out of order, as when they are dealt to the nodes in turn.
    groups = [
        f'<systemtreenode Id="{rank}"><name>node n{rank % 2}</name><locationgroup Id="{rank}">'
        f"<rank>{rank}</rank><type>process</type>"
        + "".join(
            f'<location Id="{rank * threads + thread}"><rank>{thread}</rank><type>thread</type>'
            "</location>"
            for thread in range(threads)
        )
        + "</locationgroup></systemtreenode>"
        for rank in reversed(range(ranks))
    ]
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<cube version="4.4">'
        f"<metrics>{''.join(map(metric_text, metrics))}</metrics><program>{''.join(regions)}"
        f"{''.join(map(path_text, children(paths, '')))}</program>"
        f"<system>{''.join(groups)}</system></cube>"
    )


def flattened(metrics):
    return [one for metric in metrics for one in [metric, *flattened(metric.children)]]


def row_of(metric, path, columns):
    rows = [
        row
        for other, row in metric.values.items()
        if other == path or (metric.inclusive and other.startswith(path + ";"))
    ]
    return [sum(row[column] for row in rows) for column in range(columns)]


def members(metrics, ranks, threads=1, order="<", sparse=True, packed=False):
    """By name. The first metric has every call path."""
    paths = depth_first(list(metrics[0].values))
    ids = {metric.name: 2 * number for number, metric in enumerate(flattened(metrics))}
    found = {}
    for metric in flattened(metrics):
        listed = children_together(paths) if metric.inclusive else paths
        rows = dict(enumerate(row_of(metric, path, ranks * threads) for path in listed))
        rows = {place: row for place, row in rows.items() if any(row) or not sparse}
        if not metric.values:
            continue
        places = struct.pack(f"{order}{len(rows) + 1}I", len(rows), *rows) if sparse else b""
        index = b"CUBEX.INDEX" + struct.pack(f"{order}IHB", 1, 0, sparse) + places
        code = CODES.get(metric.type, "d")
        rows = [struct.pack(f"{order}{len(row)}{code}", *row) for row in rows.values()]
        data = b"CUBEX.DATA" + b"".join(rows)
        if packed:
            small = [zlib.compress(row) for row in rows]
            heads = [
                struct.pack(f"{order}3Q", at * len(rows[0]), len(b"".join(small[:at])), len(row))
                for at, row in enumerate(small)
            ]
            data = b"".join([b"ZCUBEX.DATA", struct.pack(f"{order}Q", len(rows)), *heads, *small])
        found |= {f"{ids[metric.name]}.data": data, f"{ids[metric.name]}.index": index}
    anchor = anchor_text(paths, metrics, ids, ranks, threads).encode()
    return found | {"anchor.xml": gzip.compress(anchor) if packed else anchor}


def pack(path, contents, mode="w"):
    with tarfile.open(path, mode, format=tarfile.USTAR_FORMAT) as archive:
        for name, data in contents.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return path


def read(path):
    """Of a file with exclusive metrics: values by metric, path and column; and metrics' parents."""
    with tarfile.open(path) as archive:
        contents = {member.name: archive.extractfile(member).read() for member in archive}
    cube = xml.fromstring(contents["anchor.xml"])
    names = {region.get("id"): region.findtext("name") for region in cube.iter("region")}

    def paths_below(node, prefix):
        for child in node.findall("cnode"):
            yield prefix + names[child.get("calleeId")]
            yield from paths_below(child, prefix + names[child.get("calleeId")] + ";")

    paths = list(paths_below(cube.find("program"), ""))
    columns = len(list(cube.iter("location")))
    values, parents = {}, {}
    for metric in cube.iter("metric"):
        name = metric.findtext("uniq_name")
        parents.setdefault(name, None)
        parents |= {child.findtext("uniq_name"): name for child in metric.findall("metric")}
        if index := contents.get(f"{metric.get('id')}.index"):
            places = struct.unpack(f"={len(index[22:]) // 4}I", index[22:])
            code = f"={len(places) * columns}{CODES[metric.findtext('dtype')]}"
            for at, value in enumerate(
                struct.unpack(code, contents[f"{metric.get('id')}.data"][10:])
            ):
                values[name, paths[places[at // columns]], at % columns] = value
    return values, parents
