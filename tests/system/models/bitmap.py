"""The pictures that the tests of the bitmap modules print, from the geometry of each shape.

A shape is a set of (x, y) pixels, and drawing in the inverting mode is a symmetric difference. There, as in Prog8, a
circle lacks its pixels on the axes and diagonals, and a disc its middle row.
"""


def box(left: int, top: int, width: int, height: int) -> set:
    return {(x, y) for x in range(left, left + width) for y in range(top, top + height)}


def outline(left: int, top: int, width: int, height: int) -> set:
    return box(left, top, width, height) - box(left + 1, top + 1, width - 2, height - 2)


def line(x: int, y: int, to_x: int, to_y: int) -> set:
    """The ideal line's pixel at each step of the longer axis. From the top, it rounds up what is over a quarter."""
    steps = max(abs(to_x - x), abs(to_y - y))
    quarter = (steps + 1) // 4

    def along(distance: int, step: int) -> int:
        pixel = -((quarter - abs(distance) * step) // steps)
        return pixel if distance > 0 else -pixel

    return {(x + along(to_x - x, step), y + along(to_y - y, step)) for step in range(steps + 1)}


def octant(radius: int) -> list:
    """A midpoint circle's (near, far) offsets from the axis to the diagonal.

    `far` is the largest offset whose midpoint with the next pixel inwards lies inside the circle. In integers,
    (far - 1/2)**2 + near**2 < radius**2 loses its quarter and becomes the test below.
    """
    return [(near, max(offsets)) for near in range(radius + 1)
            if (offsets := [far for far in range(near, radius + 1) if far * (far - 1) + near**2 < radius**2])]


def circle(x: int, y: int, radius: int) -> set:
    quarter = octant(radius) + [(far, near) for near, far in octant(radius)]
    return {(x + dx * right, y + dy * down) for dx, dy in quarter for right in (1, -1) for down in (1, -1)}


def disc(x: int, y: int, radius: int) -> set:
    """The circle, and all between each of its pixels and that pixel's mirror image."""
    return {(inside, row) for edge, row in circle(x, y, radius) for inside in range(2 * x - edge, edge + 1)}


def area(pixels: set, x: int, y: int) -> set:
    """The clear pixels that steps up, down, left and right lead to from x, y. They must be enclosed."""
    found, edge = set(), {(x, y)}
    while edge:
        found |= edge
        edge = {(x + dx, y + dy) for x, y in edge for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))} - pixels - found
    return found


def stippled(pixels: set) -> set:
    """Every other pixel, as on a chess board whose corner at 0, 0 is clear."""
    return {(x, y) for x, y in pixels if (x + y) % 2 == 1}


def letter(left: int, rows: str) -> set:
    """A letter of 5 by 7 pixels in the top row of cells. It starts in the second column of its cell."""
    return {(left + 1 + x, y) for y, row in enumerate(rows.split()) for x, pixel in enumerate(row) if pixel == "#"}


def printed(pixels: set, rows: int) -> str:
    return "\n".join("".join("#" if (x, y) in pixels else "." for x in range(31)) for y in range(rows))


def scene() -> str:
    """What each of the bitmap_* programs draws. No two shapes overlap, so the straight ones may invert."""
    pixels = (outline(1, 0, 21, 9) | line(3, 2, 19, 6) | line(27, 0, 24, 8) | circle(6, 15, 5) | disc(18, 15, 4)
              | box(25, 11, 3, 4) | box(29, 3, 1, 15) | box(3, 22, 25, 1))
    return printed(pixels | area(pixels, 6, 15), 23)


def monogfx_shapes() -> str:
    """The scene, and then shapes that the screen's edge cuts off, two letters, and stippling."""
    a = letter(17, "..#.. .#.#. #...# #...# ##### #...# #...#")
    k = letter(24, "#...# #...# #..#. ###.. #..#. #...# #...#")
    arcs = {(x, y) for x, y in circle(12, 0, 4) if x != 12 and y not in (0, abs(x - 12))}
    halves = disc(1, 1, 4) - box(-3, 1, 9, 1)
    pixels = halves | arcs | a | k | stippled(box(-5, 7, 20, 1)) | outline(2, 9, 14, 7) | box(7, 12, 3, 1)
    return scene() + "\n" + printed(pixels | stippled(area(pixels, 4, 10)), 16)
