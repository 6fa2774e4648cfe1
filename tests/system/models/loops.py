"""The outputs of the cases in tests/cases/optimizer whose loops run too long to follow by reading."""


def shown(*values: int) -> str:
    return "".join(f"{value % 65536} " for value in values)


def dependent_trips() -> str:
    row = list(range(1, 62))
    values = [row[60]]
    row[:60] = row[1:]
    values += [row[0], row[59]]

    grid = [(at + 1) % 256 for at in range(801)]
    values.append(grid[800])
    for _ in range(3):
        grid[:400] = grid[1:401]    # ten rows of 40 that touch, so each takes the first byte of the next
    values += [grid[39], grid[399]]
    for _ in range(30):
        for start in range(0, 210, 21):
            grid[start:start + 20] = grid[start + 1:start + 21]
    return shown(*values, grid[0], grid[200])


def products_of_counters() -> str:
    totals = [0]
    for row in range(1, 6):
        products = [column * 7 for column in range(1, row + 3)]
        totals.append(totals[-1] + sum(product * 11 ^ product for product in products) + products[-1] * 13 + row * 9)
    return shown(totals[5], totals[2])


def walks_across_pages() -> str:
    buffer = [at % 256 ^ at // 256 for at in range(1100)]
    values = []
    for length in (0, 1, 255, 256, 257, 511, 512, 513, 1024):
        found = next((at for at in range(250, length + 1) if buffer[at] == 200), 9999)
        values += [sum(buffer[3:3 + length]), 3 + length, found]
    return shown(*values)
