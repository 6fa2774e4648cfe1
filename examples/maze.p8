; A breadth-first search with a ring buffer and a hash map. Both are generic structs that live in the program's own
; arrays, so there is no heap, and a queue of uwords cannot be handed a long by mistake.
%import textio
%import collections
%import fmt
%zeropage basicsafe

main {
    const ubyte WIDTH = 11
    str maze = "###########" +
               "#s..#.....#" +
               "##.##.###.#" +
               "#.....#...#" +
               "#.#####.#.#" +
               "#.....#.#e#" +
               "###########"
    byte[] moves = [-1, 1, -WIDTH, WIDTH]

    ubyte[16] waiting
    ubyte[64] cells
    uword[64] @nosplit distances
    bool[64] used

    ^^ring.Ring<ubyte> frontier = []
    ^^hashmap.Map<ubyte, uword> reached = []

    sub visit(ubyte cell, uword distance) {
        if maze[cell] == '#' or hashmap.contains(reached, cell)
            return
        if not (hashmap.put(reached, cell, distance) and ring.put(frontier, cell))
            fmt.line("the maze is too large")
    }

    sub start() {
        ring.init(frontier, waiting, len(waiting))
        hashmap.init(reached, cells, distances, used, len(cells))

        visit(WIDTH + 1, 0)
        while frontier.count != 0 {
            ubyte cell
            uword distance
            cell, void = ring.get(frontier)
            distance, void = hashmap.get(reached, cell)
            if maze[cell] == 'e'
                fmt.labelled("steps to the exit", distance)
            for move in moves
                visit(cell + (move as ubyte), distance + 1)
        }
        fmt.labelled("cells reached", reached.count)
    }
}
