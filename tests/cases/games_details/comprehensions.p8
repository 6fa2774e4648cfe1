; targets: virtual c64 qemu68k
; expected from: working through the program
; A comprehension stands wherever a list does, may nest, and runs only the arm of a choice that each item takes.
%import algo
%import fmt
%zeropage basicsafe

main {
    struct Row {
        ubyte number
        ubyte[3] cells
    }

    const ubyte n = 100
    const ubyte[2][3] grid = [[row * 10 + column for column in 1 to 3] for row in 1 to 2]
    const Row[] rows = [[n, [n * k for k in 1 to 3]] for n in 2 to 3]
    const ubyte[] numbers = [row.number + row.cells[2] for row in rows]
    const uword[] inverses = [if n == 0 then 0 else 256 / n for n in 0 to 3]
    const uword[] called = [if n == 0 then 0 else inverse(n) for n in 0 to 3]
    const bool[] falls = [i > 0 and inverses[i - 1] > inverses[i] for i in 0 to 3]
    const ubyte[] joined = [n] + [n for n in 3 downto 1] * 2 + [n]
    const ubyte[] shadowed = [len([n for n in 0 to n]) for n in 1 to 3]
    const ubyte[] letters = [letter - 'a' for letter in "cab"]
    const uword[] listed = [value * value for value in [2, 20]]
    const ubyte[] sizes = [scaled<n>(2) for n in 1 to 3]
    const str[] names = ["ada", "grace"]
    const ubyte[] initials = [first(name) - 'a' for name in names]
    const ubyte[] middle = [value * 2 for value in slice(joined, 1, 2)]
    const ubyte[] wrapped = [triple(n) for n in 100 to 101]

    sub inverse(ubyte n) -> uword { return 256 / (n as uword) }
    sub scaled(ubyte value) -> ubyte generic(ubyte N) { return value * N }
    sub first(str text) -> ubyte { return text[0] }
    sub triple(T n) -> T generic(T) { return n * 3 }

    sub powers() -> uword generic(ubyte N) {
        const uword[] all = [1 << bit for bit in 0 to N]
        return all[N]
    }

    sub start() {
        fmt.line(grid[1][2])
        fmt.line(numbers)
        fmt.line(inverses)
        fmt.line(called)
        fmt.line(falls)
        fmt.line(joined)
        fmt.line(shadowed)
        fmt.line(letters)
        fmt.line(listed)
        fmt.line(sizes)
        fmt.line(initials)
        fmt.line(middle)
        fmt.line(wrapped)
        fmt.line(powers<3>() + powers<9>())

        ubyte @shared k = 9
        fmt.line(k in [k * k for k in 1 to 3])
        fmt.line(algo.maximum([k * 100 for k in 1 to 4]))
        for square in [k * k for k in 2 to 3]  fmt.line(square)
        var own = [k + 1 for k in 0 to 2]
        own[0] = k
        fmt.line(own)
    }
}
