; A breadth-first search with a ring buffer and a hash map. Both are generic structs of a fixed size, so there is
; no heap, and a queue of bytes cannot be handed a long by mistake.
%import textio
%import collections
%import fmt
%zeropage basicsafe

main {
    const ubyte WIDTH = 11
    const str maze = "###########" +
                     "#s..#.....#" +
                     "##.##.###.#" +
                     "#.....#...#" +
                     "#.#####.#.#" +
                     "#.....#.#e#" +
                     "###########"
    const byte[] moves = [-1, 1, -WIDTH, WIDTH]

    ubyte[64] cells
    uword[64] @nosplit distances
    bool[64] used

    collections.Ring<ubyte, 16> frontier
    ^^hashmap.Map<ubyte, uword> reached = []

    sub visit(ubyte cell, uword distance) {
        if maze[cell] == '#' or hashmap.contains(reached, cell)
            return
        if not (hashmap.put(reached, cell, distance) and collections.put(frontier, cell))
            fmt.line("the maze is too large")
    }

    sub start() {
        hashmap.init(reached, cells, distances, used, len(cells))

        visit(WIDTH + 1, 0)
        while collections.count(frontier) != 0 {
            ubyte cell
            uword distance
            cell, void = collections.get(frontier)
            distance, void = hashmap.get(reached, cell)
            if maze[cell] == 'e'
                fmt.labelled("steps to the exit", distance)
            for move in moves
                visit(cell + (move as ubyte), distance + 1)
        }
        fmt.labelled("cells reached", reached.count)
    }
}
