; expected from: working through the program
; Slices of every layout, of each other, and in a recursion.
%import algo
%import fmt
%zeropage basicsafe

main {
    struct Card {
        ubyte rank
        uword[3] bids
    }

    uword[] split = [7, 600, 5, 400, 3, 200, 1]
    uword[] @nosplit packed = [7, 600, 5, 400, 3, 200, 1]
    const uword[] fixed_prices = [10, 2000, 30]
    Card[] cards = [[1, [9, 800, 7]], [2, [6, 500, 4]], [3, [3, 200, 1]]]
    ubyte[256] page
    str title = "moon patrol"
    ubyte @shared one = 1
    ubyte steps

    sub total(T[] values) -> uword generic(T) {
        if len(values) == 0  return 0
        if len(values) == 1  return values[0]
        uword half = len(values) / 2
        return total(slice(values, 0, half)) + total(slice(values, half, len(values) - half))
    }

    sub ranks(T[] hand) -> uword generic(T) {
        uword seen
        for const ref card in hand  seen = seen * 10 + card.rank
        if len(hand) > 5  seen += hand[5].rank + ranks(slice(hand, 0, 5))
        return seen
    }

    sub raise(ref Card card) { card.rank += 4 }
    sub raise_last(T[] hand) generic(T) { raise(hand[-1]) }

    sub step_on() -> ubyte {
        steps++
        return steps
    }

    sub start() {
        fmt.line(total(split))
        fmt.line(total(slice(split, one, 4)))
        fmt.line(total(slice(packed, one, 4)))
        fmt.line(total(slice(fixed_prices, one, 2)))
        fmt.line(total(slice(cards[one].bids, one, 2)))
        fmt.line(total(slice(split, step_on(), step_on())))

        fmt.line(ranks(cards))
        raise_last(slice(cards, 0, 2))
        fmt.line(ranks(slice(cards, one, 2)))
        fmt.line(ranks(slice(cards, 3, 0)))

        algo.sort(cards[2].bids)
        fmt.line(cards[2].bids)
        algo.reverse(slice(split, 4, 3))
        fmt.line(slice(split, 3, 4))
        for ref value in slice(split, one, 2)  value++
        for value in slice(split, 0, 3) step -1  fmt.line(value)
        for ref value in slice(split, one, one - 1)  value = 0
        fmt.line(601 in slice(split, 2, 5))
        fmt.line(601 in slice(split, one, 1))

        for ref cell in page  cell = 2
        for ref cell in slice(page, 0, 256)  cell++
        fmt.line(total(slice(page, 0, 256)))
        fmt.line(len(title) - total(slice(title, 4, 1)) / 16)

        ^^uword cursor = &&packed[2]
        for ref value in slice(cursor, 2)  value *= 2
        fmt.line(slice(cursor, 3))
    }
}
