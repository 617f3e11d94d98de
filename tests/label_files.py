"""People as each labelling tool writes them: a writer gives each file's name and text.

`boxes` has each frame's left, top, width and height, by its number from 1. The benchmarks use these
writers too.
"""

import json

import numpy as np

SIZE = (48, 64)
BOXES = {1: [(8, 6, 8, 36), (40, 12, 16, 24)], 2: [], 3: [(12, 6, 8, 36)]}
CAR = (0, 0, 32, 12)


def named(number):
    return f"frame_{number - 1:06d}"


def shapes(people):
    return [("Person", box) for box in people] + [("car", CAR)]


def rows(boxes):
    return [(n, kind, box) for n, people in boxes.items() for kind, box in shapes(people)]


def corners(x, y, w, h):
    return f'xtl="{x}" ytl="{y}" xbr="{x + w}" ybr="{y + h}"'


def cvat_images(boxes=BOXES, size=SIZE):
    sides = f'width="{size[1]}" height="{size[0]}"'
    images = "".join(
        f'<image id="{n}" name="{named(n)}.jpg" {sides}><tag label="day"/>'
        + "".join(f'<box label="{kind}" {corners(*box)}/>' for kind, box in shapes(people))
        + "</image>"
        for n, people in boxes.items()
    )
    return {"annotations.xml": f"<annotations><version>1.1</version>{images}</annotations>"}


def cvat_video(boxes=BOXES, size=SIZE, tracks=None):
    """A track is a list of frame, box, and whether it is out of view from there on."""
    tracks = tracks or [
        [
            (n - 1, people[place], 0) if place < len(people) else (n - 1, CAR, 1)
            for n, people in boxes.items()
        ]
        for place in range(max(map(len, boxes.values())))
    ]
    body = "".join(
        f'<track id="{n}" label="person">'
        + "".join(
            f'<box frame="{at}" outside="{gone}" {corners(*box)}/>' for at, box, gone in track
        )
        + "</track>"
        for n, track in enumerate(tracks)
    )
    sides = f"<original_size><width>{size[1]}</width><height>{size[0]}</height></original_size>"
    meta = f"<meta><task><size>{len(boxes)}</size>{sides}</task></meta>"
    return {"annotations.xml": f"<annotations>{meta}{body}</annotations>"}


def coco(boxes=BOXES, size=SIZE):
    sides = {"width": size[1], "height": size[0]}
    content = {
        "images": [{"id": n, "file_name": f"{named(n)}.jpg", **sides} for n in boxes],
        "categories": [{"id": 1, "name": "car"}, {"id": 2, "name": "Person"}],
        "annotations": [
            {"image_id": n, "category_id": 1 if kind == "car" else 2, "bbox": box}
            for n, kind, box in rows(boxes)
        ],
    }
    return {"annotations/instances_default.json": json.dumps(content, indent=1)}


def labelme(boxes=BOXES, size=SIZE):
    def content(people):
        drawn = [
            {"label": kind, "shape_type": "rectangle", "points": [[x + w, y], [x, y + h]]}
            for kind, (x, y, w, h) in shapes(people)
        ]
        sides = {"imageWidth": size[1], "imageHeight": size[0]}
        return json.dumps({"shapes": drawn, "imagePath": "..\\old.jpg", **sides}, indent=1)

    return {f"images/{named(n)}.json": content(people) for n, people in boxes.items()}


def yolo(boxes=BOXES, size=SIZE):
    def row(kind, box):
        x, y, w, h = np.divide(box, size[::-1] * 2).tolist()
        return f"{int(kind != 'car')} {x + w / 2} {y + h / 2} {w} {h}\n"

    files = {
        f"labels/{named(n)}.txt": "".join(row(*shape) for shape in shapes(people))
        for n, people in boxes.items()
    }
    return files | {"data.yaml": "names:\n  0: car\n  1: Person\n"}


def table(header, line, boxes, size):
    """`line` is a format for each shape."""
    sides = {"height": size[0], "width": size[1]}
    lines = [
        line.format(image=named(n), kind=kind, x=x, y=y, w=w, h=h, x2=x + w, y2=y + h, **sides)
        for n, kind, (x, y, w, h) in rows(boxes)
    ]
    return "\n".join([header, *lines, ""])


def csv_sizes(boxes=BOXES, size=SIZE):
    header = "Image,Class,Left,Top,Width,Height,Image Width,Image Height"
    line = "{image}.jpg,{kind},{x},{y},{w},{h},{width},{height}"
    return {"labels.csv": table(header, line, boxes, size)}


def csv_corners(boxes=BOXES, size=SIZE):
    header = "filename,width,height,class,xmin,ymin,xmax,ymax"
    line = "{image}.jpg,{width},{height},{kind},{x},{y},{x2},{y2}"
    return {"_annotations.csv": table(header, line, boxes, size)}


def own(boxes=BOXES, size=SIZE):
    """Its index has one more frame, which is unlabelled."""
    entries = [{"name": named(n), "number": n, "time": None} for n in range(1, len(boxes) + 2)]
    files = {
        f"labels/{named(n)}.json": {"people": [{"box": box} for box in people]}
        for n, people in boxes.items()
    }
    files["dataset.json"] = {"version": 1, "source": "a.mp4", "size": size, "frames": entries}
    return {name: json.dumps(content) for name, content in files.items()}


def mot(boxes=BOXES, size=SIZE):
    lines = [
        f"{n},1,{x + 1},{y + 1},{w},{h},1,{1 if kind == 'Person' else 3},1\n"
        for n, kind, (x, y, w, h) in rows(boxes)
    ]
    info = f"[Sequence]\nimDir=images\nimWidth={size[1]}\nimHeight={size[0]}\n"
    return {"gt/gt.txt": "".join(lines), "seqinfo.ini": info}


FORMATS = [cvat_images, cvat_video, coco, labelme, yolo, csv_sizes, csv_corners, own, mot]
