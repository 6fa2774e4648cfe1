; expected from: working through the program
; Each kind of field in an array whose layout is the compiler's, and the same values packed at odd addresses.
%import floats
%import fmt
%zeropage basicsafe

main {
    struct Spot {
        byte dx
        word[2] path
    }
    struct Thing {
        ubyte kind
        long score
        float weight
        str name
        Spot[2] spots
        bool alive
    }

    Thing[] things = [
        [1, 70000, 1.5, "ant", [[-1, [10, 20]], [-2, [30, 40]]], true],
        [],
        [3, -5, -2.25, "cat", [[5, [50, 60]], [6, [70, 800]]], false]
    ]
    Thing[3] @nosplit packed
    Spot[300] trail
    ubyte @shared two = 2

    sub show(Thing thing) {
        fmt.show(thing.kind)
        fmt.show(" ")
        fmt.show(thing.score)
        fmt.show(" ")
        fmt.show(thing.weight * 4 as word)
        fmt.show(" ")
        fmt.show(thing.name)
        fmt.show(" ")
        fmt.line(thing.spots[1].path[1] + thing.spots[0].dx)
    }

    sub flip(Spot spot) -> Spot { return [-spot.dx, [spot.path[1], spot.path[0]]] }

    sub walk(Spot spot, ubyte depth) -> word reentrant {
        if depth == 0  return 0
        spot.path[depth & 1] += 100
        return walk(spot, depth - 1) + spot.path[0] + spot.dx
    }

    sub start() {
        ubyte one = two - 1
        show(things[0])
        show(things[two])
        things[one] = things[two]
        things[one].score *= 100000
        things[one].weight += 10
        things[one].spots[one].path[one] += 200
        show(things[1])
        for ubyte i in 0 to 2  packed[i] = things[2 - i]
        packed[one].spots[one] = flip(packed[one].spots[one])
        show(packed[one])
        fmt.line(packed[0] == things[two])
        fmt.line(packed[one] in things)
        fmt.line(1000 in things[one].spots[one].path)
        fmt.line(msb(things[one].score))
        setlsb(things[0].score, 1)
        fmt.line(things[0].score)

        uword far = 297 + two
        trail[far] = things[two].spots[one]
        trail[far - 256] = flip(trail[far])
        fmt.line(trail[299].path[one])
        fmt.line(trail[43].path[one])
        word sum
        for spot in slice(trail, 40 + two, 258)  sum += spot.path[0]
        fmt.line(sum)
        fmt.line(walk([1, [2, 3]], 3))
    }
}
