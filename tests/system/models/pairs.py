"""The checksums of the games that are each written twice, in tests/bench/pairs and tests/bench/zero_cost.

Fixed-point numbers are fractions here, and the dungeon's cells are pairs of coordinates.
"""
from dataclasses import dataclass
from fractions import Fraction
from math import floor, trunc

from models.benchmarks import checksum


def random_bytes():
    """The low bytes of the 16-bit xorshift generator that the games share."""
    state = 2463
    while True:
        state ^= state << 7 & 0xFFFF
        state ^= state >> 9
        state ^= state << 8 & 0xFFFF
        yield state % 256


def down_to_step(value, steps=256) -> Fraction:
    return Fraction(floor(value * steps), steps)


def clamp(value, limit):
    return max(-limit, min(value, limit))


@dataclass
class Body:
    x: Fraction
    y: Fraction
    speed_x: Fraction
    speed_y: Fraction
    state: str = "walk"
    timer: int = 0


def actors() -> int:
    random = random_bytes().__next__
    crawl = Fraction(5, 8)
    crowd = [Body(random(), 180, crawl, 0, "walk", random() % 32 + 1) for _ in range(12)]
    values = []
    for actor in crowd * 800:
        actor.timer = (actor.timer - 1) % 256
        if actor.state != "wait":
            actor.x += actor.speed_x
            if actor.x < 0 if actor.speed_x < 0 else actor.x >= 300:
                actor.speed_x *= -1

        if actor.state == "hop":
            actor.speed_y = min(actor.speed_y + Fraction(1, 4), 3)
            actor.y += actor.speed_y
            if actor.y >= 180:
                actor.y, actor.speed_y = 180, 0
                actor.speed_x -= down_to_step(actor.speed_x / 2)
                values.append(floor(actor.x))
                actor.state, actor.timer = "walk", random() % 32 + 10
        elif actor.timer == 0 and actor.state == "walk":
            actor.state, actor.timer = "wait", 8
        elif actor.timer == 0:
            actor.speed_x, actor.speed_y = crawl * (-3 if random() % 2 else 3), Fraction(-7, 2)
            actor.state, actor.timer = "hop", 255

    for actor in crowd:
        state = ("walk", "wait", "hop").index(actor.state)
        values += [floor(actor.x), floor(actor.y), int(actor.speed_x * 256), state * 256 + actor.timer]
    return checksum(values)


def pinball() -> int:
    random = random_bytes().__next__
    half = Fraction(1, 2)
    gravity, bounce = (down_to_step(Fraction(text) + half / 256) for text in ("0.07", "0.8"))

    def launched():
        return Body(Fraction(random() % 64 - 32), Fraction(0), Fraction(random() % 16, 8) - 1, half)

    def rolled(ball):
        if 28 < ball.y < 52:
            ball.speed_x -= down_to_step(ball.x / 128)
        ball.speed_x = clamp(ball.speed_x - down_to_step(ball.speed_x / 64), 7 * half)
        ball.speed_y = min(ball.speed_y + gravity, 7 * half)
        ball.x += ball.speed_x
        ball.y += ball.speed_y
        if abs(ball.x) > 48:
            ball.x, ball.speed_x = clamp(ball.x, Fraction(48)), down_to_step(-ball.speed_x * bounce)
        if ball.y < 100:
            return ball
        miss = ball.x - paddle
        if abs(miss) > 10:
            return launched()
        values.append(floor(miss))
        return Body(ball.x, Fraction(100), ball.speed_x + down_to_step(miss * 3 / 16),
                    -down_to_step(ball.speed_y * bounce) - Fraction(3, 4))

    balls = [launched() for _ in range(8)]
    paddle, camera, values = 0, 0, []
    for _ in range(600):
        balls = [rolled(ball) for ball in balls]
        lowest = max(balls, key=lambda ball: ball.y)
        paddle += clamp(Fraction(trunc((lowest.x - paddle) * 64), 256), 5 * half)
        camera += down_to_step((lowest.y - camera) / 8, 65536)
        values.append(floor(camera + half))
    return checksum(values + [int(ball.x * 256) for ball in balls])


def dungeon() -> int:
    random = random_bytes().__next__
    cells = [(x, y) for y in range(16) for x in range(16)]
    heat = {cell: 0 for cell in cells if 0 < min(cell) and max(cell) < 15 and random() >= 30}    # walls have none

    def free_cell():
        return next(cell for cell in iter(lambda: cells[random()], None) if cell in heat)

    def line(start, end):
        """It crosses into the next column or row, whichever the true line reaches first; the row, at a corner."""
        (x, y), across, down = start, end[0] - start[0], end[1] - start[1]
        crossings = [(Fraction(2 * n + 1, abs(down)), 0, down // abs(down)) for n in range(abs(down))]
        crossings += [(Fraction(2 * n + 1, abs(across)), across // abs(across), 0) for n in range(abs(across))]
        for _, right, lower in sorted(crossings, key=lambda crossing: crossing[0]):
            x, y = x + right, y + lower
            yield x, y

    def neighbours(x, y):
        return [cell for cell in ((x, y - 1), (x - 1, y), (x + 1, y), (x, y + 1)) if cell in heat]

    def steps(cell):
        return abs(cell[0] - hero[0]) + abs(cell[1] - hero[1])

    def shot_reaches(end):
        for cell in line(hero, end):
            if cell not in heat:
                return False
            heat[cell] = (heat[cell] + 1) % 8
        return True

    place, health, distance, order, values = [None] * 14, [0] * 14, [255] * 14, list(range(14)), []
    for turn in range(200):
        if turn % 8 == 0:
            hero = free_cell()
        if 0 in health:
            slot = health.index(0)
            place[slot], health[slot] = free_cell(), random() % 8 + 1
        for monster, cell in enumerate(place):
            if health[monster]:
                if all(seen in heat for seen in line(cell, hero)):
                    place[monster] = min(neighbours(*cell), key=lambda to: steps(to) + heat[to] // 2, default=cell)
                distance[monster] = steps(place[monster])

        # A Shell sort leaves ties as stable sorts of every third value, and then of all, do.
        for first, gap in ((0, 3), (1, 3), (2, 3), (0, 1)):
            order[first::gap] = sorted(order[first::gap], key=distance.__getitem__)
        victim = order[0]
        if health[victim] and shot_reaches(place[victim]):
            for cell in neighbours(*place[victim]):
                heat[cell] = min(heat[cell] + 1, 7)
            health[victim] //= 2
            if health[victim] == 0:
                distance[victim] = 255
        values.append(sum(points < 3 for points in health) + victim)
    return checksum(values + [heat.get(cell, 255) for cell in cells])
