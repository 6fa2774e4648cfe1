; expected from: working through the program
; Every form of assignment copies a struct, and evaluates its indexes once and its items before any store.
%import fmt
%zeropage basicsafe

main {
    struct Vec { word x, y }
    struct Actor {
        Vec at
        ubyte[3] laps
    }
    struct Path { Vec[2] ends }
    struct Label {
        ubyte[4] tag
        uword[2] sizes
    }

    const Vec ORIGIN = [7, -7]
    Vec one, two = [1, 2]
    Vec first, second = pair(5)
    Actor hero = [ORIGIN, [1, 2, 3]]
    Actor[3] actors = [[[9, 9], [4] * 3]] * 3
    Actor[2] @nosplit packed
    ubyte @shared calls
    alias across = hero.at.x
    alias spot = hero.at

    sub pair(word n) -> Vec, Vec { return [n, n + 1], [n + 2, n + 3] }
    sub made(ubyte n) -> Actor { return [[n, 0], [n, n + 1, n + 2]] }

    sub next() -> ubyte {
        calls++
        return calls
    }

    sub show(Vec v) {
        fmt.show(v.x)
        fmt.show(" ")
        fmt.line(v.y)
    }

    sub start() {
        two.x = 3
        show(one)
        show(two)
        show(second)
        one, void = pair(10)
        show(one)
        one = two = [one.y, one.x]
        show(one)
        show(two)
        one, two = first, one
        show(two)

        across += 100
        spot.y--
        show(spot)
        hero = [hero.at, [hero.laps[2], hero.laps[0], hero.laps[1]]]
        fmt.line(hero.laps)

        actors[next()].at = actors[next()].at = [next(), next()]
        show(actors[1].at)
        show(actors[2].at)
        calls = 0
        swap(actors[next()], hero)
        show(hero.at)
        fmt.line(actors[1].laps)
        fmt.line(calls)
        packed[calls] = [ORIGIN, actors[calls].laps]
        ^^Actor far = &&packed[0]
        far^^ = far[1]
        swap(far.at, one)
        show(one)
        show(packed[0].at)
        fmt.line(far.laps)

        show(if calls == 1 then [20, 21] else one)
        fmt.line(made(30).laps[calls])
        fmt.line(32 in made(30).laps)
        fmt.line(one in [[1, 1], ORIGIN])
        Path path = [[one, [1, 2]]]
        path = [[path.ends[1], path.ends[0]]]
        show(path.ends[calls])
        fmt.line([1, 2] in path.ends)
        assert_eq(path, [[[1, 2], ORIGIN]])

        str name = "abc"
        uword[] sizes = [300, 400]
        name[0] = 'x'
        sizes[1]++
        Label label = [name, sizes]
        fmt.line(label.tag[0] == 'x' and label.tag[3] == 0)
        fmt.line(label.sizes)

        fmt.line(offsetof(Actor.at.y))
        fmt.line(offsetof(hero.laps))
        fmt.line(sizeof(actors))
        fmt.line(sizeof(actors[0].at))
        fmt.line(len(actors[calls].laps))
    }
}
