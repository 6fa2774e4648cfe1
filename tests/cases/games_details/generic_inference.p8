; Inference with structs, lists, refs, enums and literals of distinct types, and generic cases of operators.
; expected from: working through the program
%import algo
%import fmt
%zeropage basicsafe

main {
    enum Suit { CLUBS, HEARTS, SPADES }
    type half = ubyte
    struct Vec { word x, y }
    struct Pair generic(T) { T a, b }
    struct Scaled generic(ubyte FACTOR) { word raw }
    struct Card { ubyte rank, suit }

    case literal(float value) -> half { return (value * 2.0 as ubyte) as half }
    case literal(float value) -> Scaled<FACTOR> generic(ubyte FACTOR) { return [value * FACTOR as word] }
    case +(Pair<T> left, Pair<T> right) -> Pair<T> generic(T) { return [left.a + right.a, left.b + right.b] }
    case *(const ref Pair<T> pair, T scale) -> Pair<T> generic(T) { return [pair.a * scale, pair.b * scale] }
    case *(Scaled<A> left, Scaled<B> right) -> Scaled<(A * B)> generic(ubyte A, ubyte B) {
        return [left.raw * right.raw]
    }
    case <(half left, half right) -> bool { return (left as ubyte) < (right as ubyte) }
    case <(const ref Card left, const ref Card right) -> bool { return left.rank < right.rank }
    case ==(const ref Card left, const ref Card right) -> bool { return left.rank == right.rank }

    Suit[] suits = [Suit::SPADES, Suit::CLUBS, Suit::HEARTS]
    half[] halves = [3, 0.5, 2]
    Card[] hand = [[9, 0], [2, 1], [5, 2]]
    const Vec[] corners = [[0, 0], [8, 9]]
    bool @shared yes = true

    sub second(T a, T b) -> T generic(T) { return b }
    sub first(T a, T b) -> T generic(T) { return a }
    sub pick(T[] values, T otherwise) -> T generic(T) { return values[1] }
    sub store(ref T place, T value) generic(T) { place = value }
    sub poke_at(^^T place, T value) generic(T) { place^^ = value }
    sub viewed(const ref T value) generic(T) { fmt.line(value) }
    sub head(T[] values) -> R generic(T, R = T) { return values[0] }

    overload clear(T[] values) generic(T)
    case clear(ubyte[] values) { values[0] = 0 }
    overload total(T values) -> ubyte generic(T)
    case total(ubyte[] values) -> ubyte { return algo.sum(values) }
    overload fetch(^^T place) -> ubyte generic(T)
    case fetch(^^ubyte place) -> ubyte { return place^^ }

    sub start() {
        Vec v = [1, 2]
        fmt.line(second(v, [v.y, 300]).y)
        fmt.line(first([v.y, 300], v).x)
        fmt.line(second(v, if yes then [5, 6] else []).x)
        fmt.line(pick([[1, 2], [3, 4]], v).y)
        fmt.line(pick(corners, []).y)
        store(v, [v.y, v.x])
        poke_at(&v, [v.x, v.x * 10])
        fmt.line(v.y)

        half h = 1
        fmt.line(second(h, if yes then 1.5 else 2) as ubyte)
        fmt.line(pick([0.5, 4.5], h) as ubyte)
        store(h, 3.5)
        fmt.line(h as ubyte)
        Scaled<100> price = 2.5
        Scaled<2> count = 1.5
        Scaled<200> cost = price * count
        fmt.line(cost.raw)

        Pair<word> p = [1, -2]
        p += p * 3
        fmt.line(p.b)

        Suit suit = first(Suit::HEARTS, suits[0])
        store(suit, if yes then Suit::SPADES else Suit::CLUBS)
        suit = pick([Suit::CLUBS, Suit::HEARTS], suit)
        viewed(suit)
        viewed(suits)
        viewed(-5)
        suit = head(suits)
        fmt.line(fetch(&suit))
        fmt.line(algo.sum(suits) + total(suits))
        fmt.line(total(slice(suits, 1, 2)))
        clear(suits)
        fmt.line(suits[0])

        algo.sort(halves)
        fmt.line(halves[0] as ubyte)
        algo.sort(hand)
        var index, found = algo.find(hand, [5, 0])
        fmt.line(index)
        fmt.line(found and hand[2] in hand)
    }
}
