; expected from: working through the program
; Nested lists are rows unless they are valid read flat, and the parts of constant data are constants.
%import floats
%import fmt
%zeropage basicsafe

main {
    struct Pair { ubyte a, b }
    struct One { ubyte a }
    struct Room {
        Pair door
        ubyte[2][3] tiles
        float light
    }
    struct Link {
        ubyte value
        ^^Link next
    }

    Pair[2][2] flat = [[1, 2], [3, 4], [5, 6], [7, 8]]
    Pair[2][2] rows = [[[1, 2], [3, 4]], [[5, 6], []]]
    Pair[2][1] flat_column = [[1, 2], [3, 4]]
    Pair[2][1] column = [[[1, 2]], [[3, 4]]]
    One[2][1] ones = [[1], [2]]
    One[2][1] ones_in_rows = [[[1]], [[2]]]
    ^^Pair[2][2] instances = [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]
    ubyte[2][1] bytes = [[8], [9]]
    ubyte[3][4] mixed = [[1] * 4] * 2 + [5 to 8]
    uword[20][20] table = [[r * 100 + c for c in 0 to 19] for r in 0 to 19]

    const Pair DOOR = [2, 3]
    const Room[] ROOMS = [[DOOR, [[1, 2, 3], [4, 5, 6]], 1.5], []]
    const Link LOOP = [len(ROOMS), &&LOOP]
    const str TITLE = "moon"
    const COUNTS = [4, 300]
    ^^Room visited = [DOOR, [], 0.5]
    Room current = ROOMS[0]
    ubyte[ROOMS[0].tiles[1][2] + ROOMS[1].door.b] six
    str copy = TITLE

    sub start() {
        ubyte @shared i = 1
        fmt.line(flat[i][0].b)
        fmt.line(rows[i][0].b + rows[i][i].a)
        fmt.line(flat_column[i][0].a + column[i][0].b)
        fmt.line(ones[i][0].a + ones_in_rows[i][0].a)
        fmt.line(instances[i][i].a)
        fmt.line(bytes[i][0])
        fmt.line(mixed[i + 1][i])
        fmt.line(table[i + 18][i + 17])

        fmt.line(len(six))
        fmt.line(ROOMS[0].light + ROOMS[1].light == 1.5)
        fmt.line(ROOMS[i - 1].tiles[i][i])
        fmt.line(LOOP.next.next.value)
        fmt.line(TITLE[-1] == 'n' and TITLE[4] == 0)
        fmt.line(COUNTS[i] + sizeof(COUNTS))
        fmt.line(visited.door.b + visited.tiles[i][2])
        current.tiles[i][0] += 10
        fmt.line(current.tiles[i][0])
        copy[0] = 'n'
        fmt.line(copy)
        fmt.line(@(&DOOR.b))
    }
}
