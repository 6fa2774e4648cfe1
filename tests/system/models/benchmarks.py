"""The checksums of the benchmarks that have no C twin, in tests/bench/more and tests/bench/pairs.

Each function does its benchmark's job with Python's own sets, strings and unbounded integers, and wraps a value only
where the job depends on it.
"""
from collections import Counter
from itertools import combinations



def random_bytes():
    """The high bytes of the 16-bit linear congruential generator that all of bench/more share."""
    state = 4711
    while True:
        state = (state * 25173 + 13849) % 65536
        yield state >> 8


def checksum(values) -> int:
    total = 0
    for value in values:
        total = (total * 5 + value) % 65536
    return total


def signed(value: int, bits: int) -> int:
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


def drawing() -> int:
    """Four pictures of 128 by 96 pixels, each summed as the bytes of a bitmap with its leftmost pixel in the top bit."""
    def line(x, y, to_x, to_y):
        # The pixel nearest to the ideal line at each step of the longer axis. A tie goes towards the end.
        steps = max(abs(to_x - x), abs(to_y - y), 1)

        def along(distance, step):
            return (2 * abs(distance) * step + steps) // (2 * steps) * (1 if distance > 0 else -1)

        return {(x + along(to_x - x, step), y + along(to_y - y, step)) for step in range(steps + 1)}

    def circle(x, y, radius):
        # The benchmark stops short of the diagonal.
        # It takes the largest `far` whose midpoint with the next pixel inwards is not outside the circle.
        eighth = [(near, max(offsets)) for near in range(radius)
                  if (offsets := [far for far in range(near + 1, radius + 1) if far * (far - 1) + near**2 <= radius**2])]
        quarter = eighth + [(far, near) for near, far in eighth]
        return {(x + dx * right, y + dy * down) for dx, dy in quarter for right in (1, -1) for down in (1, -1)}

    def box(column, top, columns, rows):
        return {(x, y) for x in range(8 * column, 8 * (column + columns)) for y in range(top, top + rows)}

    random = random_bytes().__next__
    sums = []
    for _ in range(4):
        pixels = set()
        for _ in range(30):
            pixels |= line(random() % 128, random() % 96, random() % 128, random() % 96)
        for _ in range(8):
            pixels |= circle(32 + random() % 64, 32 + random() % 32, random() % 32)
        for _ in range(6):
            pixels ^= box(random() % 8, random() % 64, 1 + random() % 8, 1 + random() % 32)
        sums.append(sum(128 >> x % 8 for x, _ in pixels))
    return checksum(sums)


def rotation() -> int:
    """24 points turned by yaw, pitch and roll, where a turn has 64 steps and 64 stands for 1, and then projected."""
    quarter = [0, 6, 12, 19, 24, 30, 36, 41, 45, 49, 53, 56, 59, 61, 63, 64, 64]
    half = quarter + quarter[15:0:-1]
    sines = half + [-sine for sine in half]

    def times(first, *others):
        for other in others:
            first = first * other // 64
        return first

    random = random_bytes().__next__
    points = [[random() % 64 - 32 for _ in "xyz"] for _ in range(24)]
    values = []
    for frame in range(30):
        sin_a, sin_b, sin_c = (sines[frame * speed % 64] for speed in (1, 2, 3))
        cos_a, cos_b, cos_c = (sines[(frame * speed + 16) % 64] for speed in (1, 2, 3))
        matrix = [[times(cos_a, cos_b), times(cos_a, sin_b, sin_c) - times(sin_a, cos_c),
                   times(cos_a, sin_b, cos_c) + times(sin_a, sin_c)],
                  [times(sin_a, cos_b), times(sin_a, sin_b, sin_c) + times(cos_a, cos_c),
                   times(sin_a, sin_b, cos_c) - times(cos_a, sin_c)],
                  [-sin_b, times(cos_b, sin_c), times(cos_b, cos_c)]]
        for point in points:
            x, y, z = (sum(factor * part for factor, part in zip(row, point)) for row in matrix)
            depth = z // 256 + 50
            values.append(int(x / depth) + 160 ^ int(y / depth) + 100)    # Prog8 divides towards zero
    return checksum(values)


def sprites() -> int:
    """Sixteen sprites of 16 by 8 pixels bounce for 60 frames, and are drawn from the top down, 32 bytes to a row."""
    random = random_bytes().__next__
    shapes, masks = [], []
    for _ in range(64):
        shapes.append(random())
        masks.append(~(shapes[-1] | random()))
    x, y, dx, dy = map(list, zip(*[(random() % 200 + 16, random() % 32 + 8, random() % 8 - 4, random() % 4 - 2)
                                   for _ in range(16)]))

    order, screen, collisions = list(range(16)), bytearray(2304), []
    for _ in range(60):
        for sprite in order:
            x[sprite] += dx[sprite]
            y[sprite] += dy[sprite]
            dx[sprite] *= 1 if 8 <= x[sprite] <= 232 else -1
            dy[sprite] *= 1 if 4 <= y[sprite] <= 58 else -1
        order.sort(key=y.__getitem__)   # stable, as an insertion sort is
        collisions.append(sum(abs(y[a] - y[b]) < 8 and abs(x[a] - x[b]) < 16 for a, b in combinations(order, 2)))

        for sprite in order:
            for byte in range(16):
                at = (y[sprite] + byte // 2) * 32 + x[sprite] // 8 + byte % 2
                source = sprite % 4 * 16 + byte
                screen[at] = screen[at] & masks[source] | shapes[source]
    return checksum([*collisions, *screen[::7]])


def text() -> int:
    """Four texts of 400 words are measured, searched, capitalized, wrapped at 38 columns and hashed."""
    words = "the quick brown fox jumps over lazy dogs".split()
    random = random_bytes().__next__
    values, letters = [], Counter()
    for _ in range(4):
        plain = "".join(words[random() % 8] + " " for _ in range(400))
        letters.update(plain)

        # A line breaks at its last space once it has more than 38 characters, that space included.
        lines, rest = [], plain.title()
        while len(rest) > 38:
            end = rest.rindex(" ", 0, 39)
            lines.append(rest[:end])
            rest = rest[end + 1:]
        lines.append(rest)

        hashed = 5381
        for character in "\n".join(lines).encode():
            hashed = (hashed * 33 ^ character) % 65536
        values += [len(plain), plain.count("fox jumps"), plain.count("he l"), len(lines), hashed]
    return checksum(values + [letters[letter] for letter in "abcdefghijklmnopqrstuvwxyz"])


def trees() -> int:
    """Three search trees of 300 keys. A walk in order is the sorted keys, and after mirroring it is those reversed."""
    random = random_bytes().__next__

    def keys(count):
        return [random() % 4 * 256 + random() for _ in range(count)]

    def height(inserted):
        if not inserted:
            return 0
        root = inserted[0]
        return 1 + max(height([key for key in inserted if key < root]), height([key for key in inserted if key > root]))

    values = []
    for _ in range(3):
        inserted = keys(300)
        found = sum(key in inserted for key in keys(600))
        walk = [key + count for key, count in sorted(Counter(inserted).items())]
        values += [found, height(inserted), *walk, *reversed(walk)]
    return checksum(values)


def bouncing_ball() -> int:
    """pairs/addition_*: the ball's height after 5,000 steps, in 256ths."""
    height = speed = 0
    for _ in range(5000):
        speed += 23
        if signed(height + speed, 16) > 25600:
            speed = -speed
        else:
            height = signed(height + speed, 16)
    return height


def mixed_widths() -> int:
    """pairs/call_*: a byte is added after a shift to the left, and a word is xor-ed in after one to the right."""
    total = 0
    for step in range(20 * 250):
        wide = (1 + 997 * (step + 1)) % 65536
        total = (total * 2 + step % 250) % 65536
        total = total // 2 ^ wide
        total = (total * 2 + wide // 256) % 65536
    return total
