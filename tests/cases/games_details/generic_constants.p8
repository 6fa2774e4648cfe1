; Constants as arguments of generics: every integer type, formulas, lengths, and names that hide an entry.
; expected from: working through the program
%import fmt
%zeropage basicsafe

main {
    enum Size { SMALL = 2, LARGE = 4 }
    const TWO = 2
    struct Row generic(T, ubyte N) { T[N] cells }
    struct Flagged generic(bool ON) { ubyte count }

    Row<ubyte, 2> pair = [[5, 6]]
    Row<ubyte, (TWO + 1)> triple = [[7, 8, 9]]
    uword[] scores = [100, 200, 300]
    ubyte[] digits = [1, 2, 3]

    sub given() -> T generic(T, T VALUE) { return VALUE }
    sub width(const ref Row<T, N> row) -> uword generic(T, uword N) { return N }
    sub is_on(Flagged<ON> flagged) -> bool generic(bool ON) { return ON }

    sub extended(Row<T, N> row, T last) -> Row<T, (N + 1)> generic(T, ubyte N) {
        Row<T, (N + 1)> longer
        for ubyte i in 0 to N - 1  longer.cells[i] = row.cells[i]
        longer.cells[N] = last
        return longer
    }

    sub overhang(Row<T, N> shorter, Row<T, (N + 1)> longer) -> T generic(T, ubyte N) { return longer.cells[N] }

    sub dot(T[N] left, ubyte[N] right) -> T generic(T, ubyte N) {
        T total
        for ubyte i in 0 to N - 1  total += left[i] * right[i]
        return total
    }

    sub passed_on(T[N] values) -> T generic(T, ubyte N) {
        sub inner(T[N] same) -> T { return dot(same, digits) }
        return inner(values) + dot(values, [1, 0, 0])
    }

    sub length(T[N] values) -> ubyte generic(T, ubyte N) { return N }

    sub triangle() -> uword generic(ubyte N) {
        %if N == 0 { return 0 } else { return triangle<(N - 1)>() + N }
    }

    sub calls() -> ubyte generic(word KEY) {
        ubyte[1] count
        count[0]++
        return count[0]
    }

    sub hidden() -> uword generic(ubyte N) {
        const uword[] doubled = [N * 2 for N in 1 to N]
        alias Count = N
        uword total = doubled[Count - 1]
        for ref N in digits  total += N
        return total + N
    }

    sub widest(T a, U b) -> ubyte generic(T, U) {
        %if sizeof(T) > sizeof(U) { alias Wide = T } else { alias Wide = U }
        %if T == float { Unknown never }
        return sizeof(Wide)
    }

    sub unless_hidden() -> ubyte generic(T, ubyte N) {
        %if N == 1 { const N = 40 } else %if T == ubyte { ubyte[9] T }
        return N + sizeof(T)
    }

    overload size(T value) -> ubyte generic(T)
    case size(Row<T, 2> row) -> ubyte generic(T) { return 22 }
    case size(Row<word, 3> row) -> ubyte { return 33 }
    case fmt.show(const ref Row<T, N> row) generic(T, ubyte N) { fmt.show(row.cells) }

    sub both(bool a, bool b) -> bool { return a and b }
    sub between(ubyte x) -> bool generic(ubyte N) { return both(x < N, N > (3)) and both(x < 9, 4 > (x)) }

    sub start() {
        fmt.line(given<byte, -128>())
        fmt.line(given<uword, 65535>())
        fmt.line(given<long, -2147483648>())
        fmt.line(given<long, $ffffffff>())
        fmt.line(given<ulong, $ffffffff>())
        fmt.line(given<ulong, 4000000000>())
        fmt.line(given<bool, (TWO > 1)>())
        fmt.line(given<ubyte, Size::LARGE>())
        fmt.line(given<ubyte, main.TWO>())
        fmt.line(width(triple))
        Flagged<true> flagged
        fmt.line(is_on(flagged))
        triple = extended(pair, 10)
        fmt.line(triple.cells[2] + overhang(pair, triple))
        fmt.line(dot(scores, digits))
        fmt.line(passed_on(scores))
        fmt.line(length([1, 2, 3, 4, 5]))
        fmt.line(length(slice(scores, 1, 2)))
        fmt.line(triangle<80>())
        fmt.line(calls<-1>() + calls<1>() + calls<(1 - TWO)>())
        fmt.line(hidden<4>())
        fmt.line(widest(true, scores[0]) * 10 + widest(70000, true))
        fmt.line(size(pair))
        fmt.line(between<5>(2))
        fmt.line(triple)
        fmt.line(unless_hidden<word, 1>() + unless_hidden<word, 3>() + unless_hidden<ubyte, 100>())
    }
}
